import type {
  AssistantMessage,
  ContentPart,
  ImagePart,
  Message,
  Origin,
  ToolCall,
} from '../../protocol/message.ts';
import type { Concessions } from './concessions.ts';

export type ReplyPart = AssistantMessage['parts'][number];

export interface WireResult {
  id: string;
  parts: ContentPart[];
  isError: boolean;
}

export interface UserTurn {
  role: 'user';
  results: WireResult[];
  parts: ContentPart[];
}

export interface AssistantTurn {
  role: 'assistant';
  parts: ReplyPart[];
}

export type WireTurn = UserTurn | AssistantTurn;

const IMAGE_LEFT_OUT = '[An image was left out: the server refused it.]';

/** Whether every vendor accepts `id` as that of a call. */
export function isPortableId(id: string): boolean {
  return /^[\w-]{1,40}$/.test(id);
}

/**
 * The history as the strictest server wants it: turns alternate, the user's
 * first; none is empty; and no model is sent another's reasoning or signatures.
 */
export function toTurns(
  messages: readonly Message[],
  origin: Origin,
  concessions: Concessions,
): WireTurn[] {
  const turns: WireTurn[] = [];
  const sentIds = new Map<string, string>();
  for (const message of messages) {
    if (message.role === 'assistant') {
      const own = isReplayable(message, origin, concessions);
      const parts = replyParts(message, own).map((part) =>
        part.type === 'call' ? withSentId(part, sentIds) : part,
      );
      addReply(turns, parts);
      continue;
    }
    const parts = contentParts(message.parts, concessions);
    if (message.role === 'tool') {
      userTurn(turns).results.push({
        id: sentIds.get(message.callId) ?? message.callId,
        parts: parts.length > 0 ? parts : [text('(no output)')],
        isError: message.isError,
      });
    } else if (parts.length > 0) userTurn(turns).parts.push(...parts);
  }
  if (turns[0]?.role === 'user') return turns;
  return [{ role: 'user', results: [], parts: [text('Continue.')] }, ...turns];
}

export function joinText(parts: readonly (ContentPart | ReplyPart)[]): string {
  let joined = '';
  for (const part of parts) {
    if (part.type === 'text') joined += joined ? `\n\n${part.text}` : part.text;
  }
  return joined;
}

export function isImage(part: ContentPart | ReplyPart): part is ImagePart {
  return part.type === 'image';
}

export function dataUrl(image: ImagePart): string {
  return `data:${image.mediaType};base64,${image.data}`;
}

function isReplayable(
  { origin: from, parts }: AssistantMessage,
  to: Origin,
  { staleReplays }: Concessions,
): boolean {
  return (
    from.api === to.api &&
    from.host === to.host &&
    from.model === to.model &&
    !parts.some((part) => part.replay && staleReplays.has(part.replay))
  );
}

function replyParts(message: AssistantMessage, own: boolean): ReplyPart[] {
  const parts = message.parts.filter((part) => !isBlank(part));
  if (own) {
    // Reasoning that led to nothing is refused.
    const last = parts.findLastIndex((part) => part.type !== 'reasoning');
    return parts.slice(0, last + 1);
  }
  return parts
    .filter((part) => part.type !== 'reasoning')
    .map((part) => (part.replay ? { ...part, replay: undefined } : part));
}

/** A call's origin gets back the id that it chose; others get a portable one. */
function withSentId(call: ToolCall, sentIds: Map<string, string>): ToolCall {
  const original = call.replay?.callId as string | undefined;
  if (!original && isPortableId(call.id)) return call;
  const id = original ?? `call_${Bun.hash(call.id).toString(36)}`;
  sentIds.set(call.id, id);
  return { ...call, id };
}

function contentParts(
  parts: ContentPart[],
  { refusedImages }: Concessions,
): ContentPart[] {
  return parts
    .filter((part) => !isBlank(part))
    .map((part) =>
      isImage(part) && refusedImages.has(part) ? text(IMAGE_LEFT_OUT) : part,
    );
}

function addReply(turns: WireTurn[], parts: ReplyPart[]): void {
  const last = turns.at(-1);
  if (last?.role === 'assistant') last.parts.push(...parts);
  else if (parts.length > 0) turns.push({ role: 'assistant', parts });
}

function userTurn(turns: WireTurn[]): UserTurn {
  const last = turns.at(-1);
  if (last?.role === 'user') return last;
  const turn: UserTurn = { role: 'user', results: [], parts: [] };
  turns.push(turn);
  return turn;
}

function isBlank(part: ContentPart | ReplyPart): boolean {
  return part.type === 'text' && !/\S/.test(part.text);
}

function text(value: string): ContentPart {
  return { type: 'text', text: value };
}
