import type { App } from '../../app/app.ts';
import type { BotSession } from '../../app/bots.ts';
import { storedIdentity } from '../../app/identity/stored.ts';
import { UsageError } from '../../platform/errors.ts';
import { isFolder } from '../../platform/find-file.ts';
import { realPath, resolvePath } from '../../platform/paths.ts';
import { DEFAULT_BOT } from '../../protocol/bot.ts';
import type { ChatSnapshot } from '../../protocol/chat.ts';
import { IDENTITY, type SessionIdentity } from '../../protocol/identity.ts';
import { createRedactor } from '../../services/secrets/redact.ts';
import { readBlob } from '../../services/storage/blobs.ts';
import { parseLog } from '../../services/store/format.ts';
import type { SessionLog } from '../../services/store/log.ts';
import { relatedFolders } from '../../services/store/projects.ts';
import {
  type SessionInfo,
  SessionStore,
} from '../../services/store/sessions.ts';
import { storedMarks } from './marks.ts';

export type StoredSession = SessionInfo & BotSession;

/** The stored sessions of the server's repository, and those of its bots. */
export class Catalog {
  constructor(
    private readonly app: () => App,
    private readonly cwd: string,
  ) {}

  /** A folder as a user gives it: from the server's, or from `~`. Throws if there is none. */
  folder(given = '.'): string {
    const folder = this.resolve(given);
    if (!isFolder(folder))
      throw new UsageError(`There is no folder ${folder}.`);
    return realPath(folder);
  }

  /** A folder that has moved is found where the server or a bot works now. */
  list(): StoredSession[] {
    const { bots, stateDir } = this.app();
    const own = [
      this.cwd,
      ...relatedFolders(stateDir, this.cwd).map(({ cwd }) => cwd),
    ];
    const records = bots.sessions();
    const current = bots.list().map(({ cwd = '.' }) => this.resolve(cwd));
    const recorded = [...records.values()].map(({ cwd }) => cwd);
    const folders = [
      ...own,
      ...current.filter(isFolder).map(realPath),
      ...recorded,
    ];
    const found = new Map<string, StoredSession>();
    for (const cwd of [...new Set(folders)].sort(existingFirst)) {
      for (const info of this.store(cwd).list()) {
        const record = records.get(info.id);
        if (found.has(info.id) || !(record || own.includes(cwd))) continue;
        found.set(info.id, { ...info, cwd, bot: record?.bot ?? DEFAULT_BOT });
      }
    }
    return [...found.values()].sort((a, b) => b.updatedAt - a.updatedAt);
  }

  find(id: string): StoredSession | undefined {
    return this.list().find((one) => one.id === id);
  }

  /** Notes where a session is, unless the list would find it anyway. */
  async add(id: string, record: BotSession): Promise<void> {
    const { bots } = this.app();
    const usual = bots.session(id) ?? { bot: DEFAULT_BOT, cwd: this.cwd };
    if (usual.bot !== record.bot || usual.cwd !== record.cwd)
      await bots.saveSession(id, record);
  }

  update(
    { id, cwd }: StoredSession,
    labels: { archived?: boolean; title?: string },
  ): void {
    this.store(cwd).update(id, labels);
  }

  /** Each session with its log. One that cannot be read is passed over. */
  async *withLogs(
    sessions: readonly StoredSession[],
  ): AsyncGenerator<[StoredSession, SessionLog]> {
    for (const stored of sessions) {
      // Turns go on while a long list is read.
      await new Promise(setImmediate);
      try {
        yield [stored, this.read(stored)];
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
      }
    }
  }

  identityOf({ id }: StoredSession, log: SessionLog): SessionIdentity {
    return storedIdentity(id, log, this.app(), DEFAULT_BOT) ?? {};
  }

  /** For a session that is not opened, since it is archived or its folder is gone. */
  snapshot(stored: StoredSession): ChatSnapshot {
    const { id, title, cwd, archived } = stored;
    const { bots, config } = this.app();
    const log = this.read(stored);
    const { bot, server, mode } = this.identityOf(stored, log);
    return {
      id,
      title,
      cwd,
      archived,
      bot: stored.bot,
      botName: bot && bots.get(bot)?.name,
      model: server?.model ?? '',
      provider: server?.provider,
      mode: mode ?? config.policy.defaultMode('ask'),
      modes: [],
      busy: false,
      running: [],
      queued: [],
      background: [],
      context: { tokens: 0, basis: 'estimated', window: 0 },
      blocker: isFolder(cwd)
        ? undefined
        : { kind: 'folder', message: folderGone(cwd), replacements: [] },
      messages: log.history(),
      marks: storedMarks(log),
      events: [],
      requests: [],
      commands: [],
      cursor: 0,
    };
  }

  /** Has a session go on in another folder. Unless that is its own, moved, it goes on in a copy. */
  async move(stored: StoredSession, folder: string): Promise<string> {
    const cwd = this.folder(folder);
    const target = this.store(cwd);
    let { id } = stored;
    if (!target.list().some((one) => one.id === id)) {
      const source = this.read(stored);
      const copy = target.create();
      const value = this.identityOf(stored, source);
      copy.labels.title = stored.title;
      copy.append({ type: 'state', key: IDENTITY, value, lasting: true });
      copy.setState('folders', source.state('folders'));
      for (const message of source.history())
        copy.append({ type: 'message', message });
      if (source.compaction)
        copy.append({ ...source.compaction, type: 'compaction' });
      target.close(copy);
      this.update(stored, { archived: true });
      id = copy.id;
    }
    await this.add(id, { bot: stored.bot, cwd });
    return id;
  }

  private read({ id, path }: StoredSession): SessionLog {
    return parseLog(id, readBlob(path)?.toString() ?? '');
  }

  private resolve(given: string): string {
    return resolvePath(given, this.cwd, this.app().host.home);
  }

  private store(cwd: string): SessionStore {
    const { stateDir, config } = this.app();
    return new SessionStore(stateDir, cwd, createRedactor(config.secrets()));
  }
}

export function folderGone(cwd: string): string {
  return `The folder of this session, ${cwd}, is gone.`;
}

function existingFirst(a: string, b: string): number {
  return Number(isFolder(b)) - Number(isFolder(a));
}
