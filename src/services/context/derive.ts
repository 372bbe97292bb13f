import { head } from '../../platform/clip.ts';
import type { Compaction, Digest } from '../../protocol/entry.ts';
import { type Message, note, textOf } from '../../protocol/message.ts';
import { lastingParts } from '../store/log.ts';

const SNIP_OVER_CHARS = 400;
const SNIP_KEEPS_CHARS = 160;

/** What the model is shown of a conversation. */
export function deriveContext(
  messages: readonly Message[],
  compaction: Compaction | undefined,
): Message[] {
  if (!compaction) return withoutFailedAttempts(messages);
  const { start, snipBefore, digest } = compaction;
  const kept = withoutFailedAttempts(
    messages
      .slice(start)
      .map((message, at) =>
        start + at < snipBefore ? snip(message) : message,
      ),
  );
  return digest
    ? [{ role: 'user', parts: [note(renderDigest(digest))] }, ...kept]
    : kept;
}

export function startsAfresh(message: Message): boolean {
  return message.role === 'user' && message.afresh === true;
}

/** A fresh start hides itself, and all else since the last prompt. */
function withoutFailedAttempts(messages: readonly Message[]): Message[] {
  const kept: Message[] = [];
  let afterPrompt = 0;
  for (const message of messages) {
    if (startsAfresh(message)) kept.length = afterPrompt;
    else kept.push(message);
    if (message.role === 'user' && textOf(message)) afterPrompt = kept.length;
  }
  return kept;
}

/** Output can be had again; what was changed and what failed cannot. */
function snip(message: Message): Message {
  if (
    message.role !== 'tool' ||
    message.isError ||
    lastingParts(message).length > 0 ||
    message.view?.kind === 'diff'
  )
    return message;
  const whole = textOf(message);
  const hasImage = message.parts.some(({ type }) => type === 'image');
  if (whole.length <= SNIP_OVER_CHARS && !hasImage) return message;
  const text = `${head(whole, SNIP_KEEPS_CHARS)}\n[Old output snipped. Call again if you need it.]`;
  return { ...message, parts: [{ type: 'text', text }] };
}

function renderDigest({
  requests,
  summary,
  story,
  files,
  pinned,
}: Digest): string {
  const section = (title: string, body: string): string =>
    body && `## ${title}\n${body}`;
  return [
    '[The earlier conversation was shortened to fit the context window. Go on from where it stands.]',
    section("The user's requests, word for word", requests.join('\n\n')),
    section('Summary', summary),
    section('Steps so far', story),
    section('Files changed', files.join('\n')),
    ...pinned,
  ]
    .filter(Boolean)
    .join('\n\n');
}
