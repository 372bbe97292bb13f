import {
  callsOf,
  type Message,
  note,
  type ToolCall,
  type ToolMessage,
} from '../../protocol/message.ts';

const LOST = '[A message here was lost to damage on the disk.]';
const UNKNOWN =
  'The outcome of this call is unknown: no result was recorded. It may have run in full, in part or not at all. Check before you repeat it.';

export function lostMessage(): Message {
  return { role: 'user', parts: [note(LOST)] };
}

/** Turns lost messages into what pairs every call with a result again. */
export function fillGaps(messages: Message[]): void {
  let waiting: ToolCall[] = [];
  for (const [index, found] of messages.entries()) {
    const message = isLost(found)
      ? (standIn(messages, index, waiting[0]) ?? found)
      : found;
    messages[index] = message;
    if (message.role === 'assistant') waiting = callsOf(message);
    else if (message.role === 'tool') {
      waiting = waiting.filter(({ id }) => id !== message.callId);
    }
  }
}

/** Results for the calls that were running when the log ended. */
export function missingResults(messages: readonly Message[]): ToolMessage[] {
  const at = messages.findLastIndex(({ role }) => role !== 'tool');
  const reply = messages[at];
  if (reply?.role !== 'assistant') return [];
  const answered = new Set(resultsAfter(messages, at).map((one) => one.callId));
  return callsOf(reply)
    .filter(({ id }) => !answered.has(id))
    .map(unknownResult);
}

function isLost({ role, parts: [first] }: Message): boolean {
  return role === 'user' && first?.type === 'text' && first.text === LOST;
}

/** Results are in call order, so a gap hides that of the first waiting call. */
function standIn(
  messages: readonly Message[],
  index: number,
  waiting: ToolCall | undefined,
): Message | undefined {
  if (waiting) return unknownResult(waiting);
  const calls = resultsAfter(messages, index).map(
    ({ callId, name }): ToolCall => ({
      type: 'call',
      id: callId,
      name,
      input: {},
    }),
  );
  if (calls.length === 0) return undefined;
  return {
    role: 'assistant',
    parts: [note(LOST), ...calls],
    stop: 'cut',
    origin: { api: '', host: '', model: '' },
  };
}

function resultsAfter(
  messages: readonly Message[],
  index: number,
): ToolMessage[] {
  const results: ToolMessage[] = [];
  for (let at = index + 1; ; at++) {
    const message = messages[at];
    if (message?.role !== 'tool') return results;
    results.push(message);
  }
}

function unknownResult({ id, name }: ToolCall): ToolMessage {
  return {
    role: 'tool',
    callId: id,
    name,
    parts: [{ type: 'text', text: UNKNOWN }],
    isError: true,
  };
}
