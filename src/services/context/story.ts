import { head, tail } from '../../platform/clip.ts';
import { callsOf, type Message, textOf } from '../../protocol/message.ts';

const ASIDE_CHARS = 200;

/**
 * Retells messages as text. What the user said and what they were answered
 * stays whole up to `longest` characters; each tool result is cut to about
 * `outputChars`.
 */
export function tell(
  messages: readonly Message[],
  outputChars: number,
  longest: number,
): string {
  return messages
    .map((message) => line(message, outputChars, longest))
    .filter(Boolean)
    .join('\n');
}

function line(message: Message, outputChars: number, longest: number): string {
  const text = ends(textOf(message).trim(), longest);
  if (message.role === 'user') return text && `User: ${text}`;
  if (message.role === 'assistant') {
    const isAside = callsOf(message).length > 0;
    return (
      text &&
      `Assistant: ${isAside ? ends(text, Math.max(ASIDE_CHARS, outputChars)) : text}`
    );
  }
  const subject =
    `${message.name} ${head(message.title ?? '', ASIDE_CHARS)}`.trim();
  const outcome = message.isError
    ? `FAILED: ${ends(text, 3 * outputChars)}`
    : ends(text, outputChars);
  return `- ${subject} → ${outcome}`.replace(/\s+/g, ' ');
}

function ends(text: string, chars: number): string {
  return text.length <= chars
    ? text
    : `${head(text, chars / 2)} … ${tail(text, chars / 2)}`;
}
