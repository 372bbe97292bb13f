import type { Delta, SessionEvent } from '../../../protocol/event.ts';
import type { Message } from '../../../protocol/message.ts';
import { type Item, Transcript } from '../../../protocol/transcript.ts';
import type { ChecklistItem } from '../../../protocol/view.ts';
import type { CommandResult } from './types.ts';

export type Row = Item | ({ kind: 'outcome'; command: string } & CommandResult);

/** A transcript, with what only this page has seen placed between its items. */
export class Feed {
  /** Only grows, and its rows never change. */
  readonly rows: Row[] = [];
  todos: ChecklistItem[] = [];
  activity = 'Working';
  private readonly transcript: Transcript;
  private taken = 0;

  constructor(messages: Message[]) {
    this.transcript = new Transcript(messages);
    this.takeFinished();
  }

  get live(): Item[] {
    return this.transcript.live;
  }

  apply(event: SessionEvent): void {
    this.transcript.apply(event);
    this.takeFinished();
    this.activity = event.type === 'delta' ? describe(event.delta) : 'Working';
    if (event.type !== 'turn_end') return;
    const { error, stopReason } = event.result;
    if (stopReason === 'interrupted') {
      this.rows.push({ kind: 'notice', level: 'info', text: 'Interrupted.' });
    } else if (error) {
      this.rows.push({ kind: 'notice', level: 'error', text: error });
    }
  }

  private takeFinished(): void {
    for (const item of this.transcript.finished.slice(this.taken)) {
      this.rows.push(item);
      if (item.kind !== 'call' || item.status !== 'done') continue;
      if (item.view?.kind === 'checklist') this.todos = item.view.items;
    }
    this.taken = this.transcript.finished.length;
  }
}

function describe(delta: Delta): string {
  switch (delta.kind) {
    case 'text':
      return 'Writing';
    case 'reasoning':
      return 'Thinking';
    case 'call':
      return `Preparing ${delta.name}`;
    case 'restart':
      return 'Trying again';
    case 'waiting':
      return 'Waiting for the model';
  }
}
