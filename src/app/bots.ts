import { join } from 'node:path';
import { type Bot, DEFAULT_BOT } from '../protocol/bot.ts';
import { listStored } from '../services/storage/blobs.ts';
import { dataPath } from '../services/storage/layout.ts';
import {
  readRecord,
  updateRecord,
  writeRecord,
} from '../services/storage/records.ts';

/** Where a bot's session is stored, since that may be outside the server's folder. */
export interface BotSession {
  bot: string;
  cwd: string;
}

/** The stored bots. The files are read anew, as another process may share them. */
export class Bots {
  private readonly path: string;
  private readonly sessionsDir: string;

  constructor(stateDir: string) {
    this.path = dataPath(stateDir, 'bots');
    this.sessionsDir = dataPath(stateDir, 'botSessions');
  }

  list(): Bot[] {
    const bots = readRecord<{ bots?: Bot[] }>(this.path)?.bots ?? [];
    return bots.some(({ id }) => id === DEFAULT_BOT)
      ? bots
      : [{ id: DEFAULT_BOT, name: 'minicode' }, ...bots];
  }

  get(id: string): Bot | undefined {
    return this.list().find((bot) => bot.id === id);
  }

  save(bot: Bot): Promise<void> {
    return this.change((bots) => {
      const at = bots.findIndex(({ id }) => id === bot.id);
      return at < 0 ? [...bots, bot] : bots.with(at, bot);
    });
  }

  remove(id: string): Promise<void> {
    return this.change((bots) => bots.filter((bot) => bot.id !== id));
  }

  /** By the session's id. */
  sessions(): Map<string, BotSession> {
    const entries = listStored(this.sessionsDir).flatMap((name) => {
      const id = /^(\w+)\.json$/.exec(name)?.[1];
      const record = id && this.session(id);
      return record ? [[id, record] as const] : [];
    });
    return new Map(entries);
  }

  session(id: string): BotSession | undefined {
    return readRecord<BotSession>(join(this.sessionsDir, `${id}.json`));
  }

  saveSession(id: string, record: BotSession): Promise<void> {
    return writeRecord(join(this.sessionsDir, `${id}.json`), record);
  }

  private change(edit: (bots: Bot[]) => Bot[]): Promise<void> {
    return updateRecord(this.path, () => ({ bots: edit(this.list()) }));
  }
}
