import type { Entry } from '../../protocol/entry.ts';
import type { Message } from '../../protocol/message.ts';

/** A session's entries, and what follows from them. */
export class SessionLog {
  readonly messages: Message[] = [];
  private readonly values = new Map<string, unknown>();

  append(entry: Entry): void {
    if (entry.type === 'message') this.messages.push(entry.message);
    else this.values.set(entry.key, entry.value);
  }

  state<T>(key: string): T | undefined {
    return this.values.get(key) as T | undefined;
  }

  setState(key: string, value: unknown): void {
    this.append({ type: 'state', key, value });
  }
}
