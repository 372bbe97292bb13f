import { describeDelta } from '../../../protocol/activity.ts';
import type { ChatMark, ChatSnapshot } from '../../../protocol/chat.ts';
import type { SessionEvent, TurnResult } from '../../../protocol/event.ts';
import {
  type CallItem,
  type Item,
  Transcript,
} from '../../../protocol/transcript.ts';
import type { ChecklistItem, View } from '../../../protocol/view.ts';

export type CallRow = CallItem & { refused?: boolean };
export type CommandRow = { kind: 'command' } & Extract<
  ChatMark,
  { type: 'command' }
>;
export type Row = Exclude<Item, CallItem> | CallRow | CommandRow;

/** A transcript, with the session's marks placed between its items. */
export class Feed {
  /** Only grows, and its rows never change. */
  readonly rows: Row[] = [];
  todos: ChecklistItem[] = [];
  activity = 'Working';
  private readonly transcript = new Transcript();
  /** What was shown of each call that was refused, by its id. */
  private readonly refusals = new Map<string, View | undefined>();
  private taken = 0;

  constructor(snapshot?: Pick<ChatSnapshot, 'messages' | 'marks' | 'events'>) {
    const { messages = [], marks = [], events = [] } = snapshot ?? {};
    // A refusal is stored after its call's result, which needs to know of it.
    for (const { mark } of marks) if (mark.type === 'refused') this.apply(mark);
    const marksAt = Map.groupBy(marks, ({ at }) => at);
    for (let at = 0; at <= messages.length; at++) {
      for (const { mark } of marksAt.get(at) ?? []) this.apply(mark);
      const message = messages[at];
      if (message) this.apply({ type: 'message', message });
    }
    for (const event of events) this.apply(event);
  }

  get live(): Item[] {
    return this.transcript.live;
  }

  apply(event: SessionEvent | ChatMark): void {
    if (event.type === 'refused') this.refusals.set(event.callId, event.view);
    else if (event.type === 'command')
      this.rows.push({ kind: 'command', ...event });
    else {
      this.transcript.apply(event);
      this.takeFinished();
      this.activity =
        event.type === 'delta' ? describeDelta(event.delta) : 'Working';
      if (event.type === 'turn_end')
        this.rows.push(...endingRows(event.result));
    }
  }

  private takeFinished(): void {
    for (const item of this.transcript.finished.slice(this.taken)) {
      const refused = item.kind === 'call' && this.refusals.has(item.id);
      this.rows.push(
        refused ? { ...item, refused, view: this.refusals.get(item.id) } : item,
      );
      if (item.kind !== 'call' || item.status !== 'done') continue;
      if (item.view?.kind === 'checklist') this.todos = item.view.items;
    }
    this.taken = this.transcript.finished.length;
  }
}

function endingRows({ error, stopReason }: TurnResult): Row[] {
  if (stopReason === 'interrupted')
    return [{ kind: 'notice', level: 'info', text: 'Interrupted.' }];
  return error ? [{ kind: 'notice', level: 'error', text: error }] : [];
}
