import { Queue } from '../../../platform/queue.ts';
import { dataPath } from '../../../services/storage/layout.ts';
import { readRecord, writeRecord } from '../../../services/storage/records.ts';

const MAX_SEEN = 2000;

interface Stored {
  seen: string[];
  chats: Record<string, { bot: string; session: string } | undefined>;
}

export function ledgerPath(stateDir: string, connectionId: string): string {
  return dataPath(stateDir, 'connectionState', `${connectionId}.json`);
}

/** What a connection knows after a restart: messages seen, and chats' sessions. */
export class Ledger {
  private readonly stored: Stored;
  private readonly writes = new Queue();

  constructor(private readonly path: string) {
    this.stored = readRecord<Stored>(path) ?? { seen: [], chats: {} };
  }

  has(messageId: string): boolean {
    return this.stored.seen.includes(messageId);
  }

  note(messageId: string): Promise<void> {
    this.stored.seen = [...this.stored.seen, messageId].slice(-MAX_SEEN);
    return this.save();
  }

  /** A session belongs to the bot that it began with. */
  sessionOf(chatId: string, bot: string): string | undefined {
    const chat = this.stored.chats[chatId];
    return chat?.bot === bot ? chat.session : undefined;
  }

  bind(chatId: string, bot: string, session: string): Promise<void> {
    this.stored.chats[chatId] = { bot, session };
    return this.save();
  }

  unbind(chatId: string): Promise<void> {
    delete this.stored.chats[chatId];
    return this.save();
  }

  private save(): Promise<void> {
    return this.writes.add(() => writeRecord(this.path, this.stored));
  }
}
