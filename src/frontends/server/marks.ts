import type { Turn } from '../../agent/turn.ts';
import { head } from '../../platform/clip.ts';
import type { ChatMark, ChatSnapshot } from '../../protocol/chat.ts';
import { type ToolMessage, textOf } from '../../protocol/message.ts';
import { viewText } from '../../protocol/view.ts';
import type { SessionLog } from '../../services/store/log.ts';

/** A command's output can be megabytes, and running it again gives it back. */
const MAX_STORED_CHARS = 20_000;

/** A key for each place in the conversation, so that a rewind takes back the later ones. */
function keyAt(messages: number): string {
  return `marks:${messages}`;
}

export function storeMark(log: SessionLog, mark: ChatMark): void {
  const key = keyAt(log.messages.length);
  log.setState(key, [...(log.state<ChatMark[]>(key) ?? []), shortened(mark)]);
}

export function storedMarks(log: SessionLog): ChatSnapshot['marks'] {
  return Array.from({ length: log.messages.length + 1 }, (_, at) =>
    (log.state<ChatMark[]>(keyAt(at)) ?? []).map((mark) => ({ at, mark })),
  ).flat();
}

/** Whether a failed call is one of the turn's refusals. `asked`: a person was asked about it. */
export function wasRefused(
  result: ToolMessage,
  turn: Turn | undefined,
  asked: boolean,
  matched: WeakSet<object>,
): boolean {
  const denial = turn?.result.denied.find(
    (one) =>
      !matched.has(one) &&
      one.tool === result.name &&
      (asked || textOf(result).includes(one.reason.replace(/\.$/, ''))),
  );
  if (denial) matched.add(denial);
  return denial !== undefined;
}

function shortened(mark: ChatMark): ChatMark {
  // The reply and the refused calls are among the messages already.
  if (mark.type === 'turn_end')
    return { ...mark, result: { ...mark.result, text: '', denied: [] } };
  if (mark.type !== 'command') return mark;
  const whole = [...(mark.views ?? []).map(viewText), mark.text ?? ''].join(
    '\n',
  );
  if (whole.length <= MAX_STORED_CHARS) return mark;
  const text = `${head(whole, MAX_STORED_CHARS)}\nRun the command again for the rest.`;
  return { ...mark, views: undefined, text };
}
