import type { Message } from '../../protocol/message.ts';

const IMAGE_TOKENS = 1500;
const FRAME_TOKENS = 5;
/** No tokenizer packs more than one of these into a token, on the whole. */
const SURE_TOKEN =
  /[a-z]{1,8}|\d{1,3}|[\u0080-\uffff]{1,4}|[!-/:-@[-`{-~]{1,16}/gi;

/** About 3.7 ASCII characters make a token, and one Chinese character. */
export function estimateText(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 3.7 + extraBytes * 0.365);
}

export function estimateMessage({ parts }: Message): number {
  let tokens = FRAME_TOKENS;
  for (const part of parts) {
    if (part.type === 'image') tokens += IMAGE_TOKENS;
    else if (part.type !== 'call') tokens += estimateText(part.text);
    else tokens += 3 * FRAME_TOKENS + estimateText(JSON.stringify(part.input));
  }
  return tokens;
}

export function estimateMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimateMessage(message), 0);
}

/** A count that any server which read all of `messages` must reach. */
export function leastTokens(
  system: string,
  messages: readonly Message[],
): number {
  const texts = messages.flatMap(({ parts }) =>
    parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])),
  );
  return [system, ...texts].reduce(
    (sum, text) => sum + (text.match(SURE_TOKEN)?.length ?? 0),
    0,
  );
}

/** How many characters of `text` make about `tokens`. */
export function charsFor(text: string, tokens: number): number {
  return Math.floor((tokens * text.length) / Math.max(1, estimateText(text)));
}
