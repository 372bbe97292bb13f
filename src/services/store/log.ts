import type { Compaction, Entry } from '../../protocol/entry.ts';
import type { Message } from '../../protocol/message.ts';

/** A session's entries, and what follows from them. */
export class SessionLog {
  readonly messages: Message[] = [];
  compaction: Compaction | undefined;
  private readonly values = new Map<string, unknown>();
  /** Those that no rewind has taken back. */
  private entries: Entry[] = [];

  append(entry: Entry): void {
    this.apply(entry);
  }

  state<T>(key: string): T | undefined {
    return this.values.get(key) as T | undefined;
  }

  setState(key: string, value: unknown): void {
    this.append({ type: 'state', key, value });
  }

  private apply(entry: Entry): void {
    if (entry.type === 'rewind') {
      this.rewind(entry.keep);
      return;
    }
    this.entries.push(entry);
    if (entry.type === 'message') this.messages.push(entry.message);
    else if (entry.type === 'compaction') this.compaction = entry;
    else this.values.set(entry.key, entry.value);
  }

  private rewind(keep: number): void {
    const { entries } = this;
    this.entries = [];
    this.messages.length = 0;
    this.values.clear();
    this.compaction = undefined;
    for (const entry of entries) {
      if (this.messages.length === keep) break;
      this.apply(entry);
    }
  }
}
