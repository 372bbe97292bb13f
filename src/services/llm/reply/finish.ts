import { isObject, parseJson } from '../../../protocol/json.ts';
import type {
  AssistantMessage,
  JsonObject,
  Message,
  Origin,
  ToolCall,
} from '../../../protocol/message.ts';
import { isPortableId } from '../history.ts';
import type { ModelRequest } from '../provider.ts';
import {
  type Draft,
  type DraftCall,
  type DraftPart,
  mayCall,
  UNREAD_CALL,
} from './draft.ts';
import type { FindTool } from './text-formats.ts';
import { splitThinking } from './thinking.ts';

const CUT_OFF =
  'The call was cut off before its arguments ended, so it was not run. Send it again; if it was long, split the work into smaller calls.';
const UNREADABLE =
  'The arguments were cut off or are not one valid JSON object, so the call was not run. Send it again, whole.';
const NO_CALL =
  'That is not a tool call that can be read, so nothing was run. Never write a result yourself. Make the call in the form that you were given.';

/** Makes a message of whatever has arrived. */
export async function finish(
  draft: Draft,
  request: ModelRequest,
  origin: Origin,
): Promise<AssistantMessage> {
  const stop = draft.ending ?? 'cut';
  markCutCall(draft);
  const named = draft.parts.filter((part) => part.type !== 'call' || part.name);
  const parts = await withTextCalls(withThinking(named), request);
  draft.feed.settle(joined(parts, 'reasoning'), joined(parts, 'text'));

  const taken = parts.some(isCall)
    ? idsIn(request.messages)
    : new Set<string>();
  // Servers that count nothing send zeros.
  const usage = draft.usage?.input || draft.usage?.output ? draft.usage : null;
  return {
    role: 'assistant',
    parts: parts
      .filter((part) => part.type !== 'text' || part.text)
      .map((part) => (isCall(part) ? toCall(part, stop, taken) : part)),
    stop,
    origin,
    ...(usage && { usage }),
  };
}

/** At the output cap some servers close the JSON, which then looks whole. */
function markCutCall({ parts, ending }: Draft): void {
  const last = parts.findLast(isCall);
  if (last && ending === 'length') last.cut = true;
}

function withThinking(parts: DraftPart[]): DraftPart[] {
  const first = parts.find((part) => part.type === 'text');
  const unparsed = parts.every((part) => part.type !== 'reasoning');
  const split = first && splitThinking(first.text, unparsed);
  if (!split) return parts;
  return parts.flatMap((part) =>
    part === first ? [split.reasoning, { ...first, text: split.answer }] : part,
  );
}

async function withTextCalls(
  parts: DraftPart[],
  request: ModelRequest,
): Promise<DraftPart[]> {
  if (!mayCall(request) || parts.some(isCall)) return parts;
  // A call in the reasoning counts only if the reply is otherwise empty.
  const source = joined(parts, 'text').trim() ? 'text' : 'reasoning';
  if (!/[<{]|\[TOOL_CALLS]/.test(joined(parts, source))) return parts;
  const { recoverCalls } = await import('./text-calls.ts');
  const findTool: FindTool = (name, tagged) =>
    request.tools.find((tool) => tool.name === name) ??
    request.findTool?.(name) ??
    // Markup is never an answer, so the model must hear that the name is wrong.
    (tagged && name ? { name, description: '', parameters: {} } : undefined);
  return parts.flatMap((part) => {
    if (isCall(part) || part.type !== source) return part;
    const { rest, calls } = recoverCalls(part.text, findTool);
    if (calls.length === 0) return part;
    // Reasoning may be signed, so it stays as it is.
    return [source === 'text' ? { ...part, text: rest } : part, ...calls];
  });
}

function toCall(
  draft: DraftCall,
  stop: AssistantMessage['stop'],
  taken: Set<string>,
): ToolCall {
  const fresh = draft.id !== '' && !taken.has(draft.id);
  const id = fresh && isPortableId(draft.id) ? draft.id : newCallId();
  taken.add(id).add(draft.id);
  const replay =
    fresh && id !== draft.id
      ? { ...draft.replay, callId: draft.id }
      : draft.replay;
  const isMarkup = draft.name === UNREAD_CALL;
  const input = draft.cut ? undefined : readArguments(draft.json, stop);
  const unreadable = isMarkup ? NO_CALL : UNREADABLE;
  const fault = stop === 'end' ? unreadable : CUT_OFF;
  return {
    type: 'call',
    id,
    // gpt-oss lets the markup that follows a name run into it.
    name: draft.name.replace(/(?!^)<\|.*/s, ''),
    ...(input ? { input } : { input: {}, fault }),
    ...(replay && { replay }),
  };
}

function readArguments(
  json: string,
  stop: AssistantMessage['stop'],
): JsonObject | undefined {
  if (!json.trim()) return stop === 'cut' ? undefined : {};
  const value = parseJson(json);
  // Small models encode the arguments twice.
  const input = typeof value === 'string' ? parseJson(value) : value;
  return isObject(input) ? input : undefined;
}

function idsIn(messages: readonly Message[]): Set<string> {
  const ids = new Set<string>();
  for (const { parts } of messages) {
    for (const part of parts) {
      if (part.type !== 'call') continue;
      ids.add(part.id);
      if (part.replay?.callId) ids.add(String(part.replay.callId));
    }
  }
  return ids;
}

/** Nine letters and digits: the one shape that Mistral's templates take too. */
export function newCallId(): string {
  const digits = crypto.getRandomValues(new Uint8Array(9));
  return Array.from(digits, (byte) => (byte % 36).toString(36)).join('');
}

function isCall(part: DraftPart): part is DraftCall {
  return part.type === 'call';
}

function joined(parts: DraftPart[], type: 'text' | 'reasoning'): string {
  return parts.map((part) => (part.type === type ? part.text : '')).join('');
}
