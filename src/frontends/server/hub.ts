import type { Session } from '../../agent/session.ts';
import type { App, SessionOptions } from '../../app/app.ts';
import type { Bots } from '../../app/bots.ts';
import type { SessionSource } from '../../app/open-log.ts';
import { isFolder } from '../../platform/find-file.ts';
import { realPath } from '../../platform/paths.ts';
import { type Bot, DEFAULT_BOT } from '../../protocol/bot.ts';
import type { ChatSnapshot } from '../../protocol/chat.ts';
import type { SessionIdentity } from '../../protocol/identity.ts';
import type { Config } from '../../services/config/index.ts';
import { Apps } from './apps.ts';
import { Catalog, folderGone, type StoredSession } from './catalog.ts';
import { Changes } from './changes.ts';
import { Platforms } from './feishu/platforms.ts';
import { OpenSession } from './open-session.ts';
import { HttpError } from './route.ts';
import { Runs } from './workflows/runs.ts';

const MAX_IDLE_SESSIONS = 16;
const MAX_IDLE_MS = 30 * 60_000;
/** Time for whoever opened a session to use it. */
const MIN_IDLE_MS = 60_000;

interface HubSetup {
  config: Config;
  /** The configuration of a folder, as it is on disk now. */
  load(cwd: string): Promise<Config>;
  /** What the command line asks of every session. */
  session: Pick<SessionOptions, 'cwd' | 'tools' | 'model'>;
  /** What the user should be told when a session opens. */
  notices(config: Config, session: Session): string[];
}

/** What the routes share: the configuration, the bots and the open sessions. */
export class Hub {
  readonly cwd: string;
  readonly stateDir: string;
  readonly bots: Bots;
  readonly catalog: Catalog;
  readonly changes = new Changes();
  readonly platforms = new Platforms(this);
  readonly runs = new Runs(this);
  private readonly apps: Apps;
  private readonly open = new Map<Session, OpenSession>();
  /** By the id asked for: a session that another process holds opens as a fork. */
  private readonly resumed = new Map<string, Promise<OpenSession>>();
  private readonly askedIds = new WeakMap<OpenSession, string>();
  private readonly closing = new Map<string, Promise<void>>();
  private readonly sweeper = setInterval(() => this.sweep(), MIN_IDLE_MS / 4);
  private isStopping = false;

  constructor(private readonly setup: HubSetup) {
    this.cwd = realPath(setup.session.cwd);
    this.apps = new Apps(setup.config, this.cwd, setup.load);
    this.stateDir = this.app.stateDir;
    this.bots = this.app.bots;
    this.catalog = new Catalog(() => this.app, this.cwd);
    this.sweeper.unref();
  }

  /** That of the server's folder. A reload replaces it. */
  get app(): App {
    return this.apps.main;
  }

  get config(): Config {
    return this.app.config;
  }

  /** What `--tools` allows. */
  get toolLimit(): readonly string[] | undefined {
    return this.setup.session.tools;
  }

  get sessions(): OpenSession[] {
    return [...this.open.values()];
  }

  /** Takes up the configuration as it is on disk now. With `force`, even if it is the same. */
  async reload(force = false): Promise<void> {
    if (await this.apps.reload(force)) await this.refresh();
  }

  /** Applies the bots, providers and keys as they are now to all that is running. */
  async refresh(): Promise<void> {
    for (const open of this.sessions) {
      await open.identity.refresh();
      open.publishStatus();
    }
    await this.platforms.refresh();
    this.changes.publish('/api');
  }

  requireBot(id: string): Bot {
    const bot = this.bots.get(id);
    if (!bot) throw new HttpError(404, `There is no bot "${id}".`);
    return bot;
  }

  /** An idle session is closed in time: keep its id, and open it by that. */
  async openSession({
    bot = DEFAULT_BOT,
    id,
  }: {
    bot?: string;
    id?: string;
  } = {}): Promise<Session> {
    if (id !== undefined) return (await this.find(id)).session;
    const cwd = this.catalog.folder(this.requireBot(bot).cwd);
    return (await this.start({ cwd, bot })).session;
  }

  /** A new session with a given identity. It opens even if it has no model. */
  openAs(inherit: SessionIdentity, cwd: string): Promise<OpenSession> {
    return this.start({ cwd, inherit });
  }

  lookUp(id: string): OpenSession | undefined {
    return this.sessions.find(({ session }) => session.id === id);
  }

  /** Resumes the session if it is not open. Throws for one that can only be read. */
  async find(id: string): Promise<OpenSession> {
    const known = this.lookUp(id);
    if (known && !known.session.busy && !isFolder(known.session.cwd))
      await this.closeSession(known.session);
    await this.closing.get(id);
    const open = this.lookUp(id) ?? (await this.resume(id));
    open.usedAt = Date.now();
    return open;
  }

  async snapshot(id: string): Promise<ChatSnapshot> {
    try {
      return (await this.find(id)).snapshot();
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      return this.catalog.snapshot(this.stored(id));
    }
  }

  stored(id: string): StoredSession {
    const stored = this.catalog.find(id);
    if (!stored) throw new HttpError(404, `There is no session "${id}".`);
    return stored;
  }

  async closeSession(session: Session): Promise<void> {
    const open = this.open.get(session);
    if (!open) return;
    const { id } = session;
    this.open.delete(session);
    open.interrupt();
    const closed = this.shut(open).finally(() => this.closing.delete(id));
    this.closing.set(id, closed);
    await closed;
  }

  async archive(id: string): Promise<void> {
    const open = this.lookUp(id);
    if (!open) return this.catalog.update(this.stored(id), { archived: true });
    // First, so that no page that hears of the closing opens it again.
    open.store.update(id, { archived: true });
    await this.closeSession(open.session);
  }

  async close(): Promise<void> {
    this.isStopping = true;
    clearInterval(this.sweeper);
    for (const open of this.sessions) open.interrupt();
    this.platforms.stop();
    await Promise.allSettled([
      ...this.sessions.map(({ session }) => this.closeSession(session)),
      ...this.closing.values(),
    ]);
    await this.apps.close();
  }

  /** Closes the stored sessions in which nothing is going on. Their pages open them again. */
  async closeResting(): Promise<void> {
    const resting = this.sessions.filter(
      ({ session, calls, status }) =>
        session.log.messages.length > 0 &&
        !status.busy &&
        calls + status.background.length === 0,
    );
    await Promise.all(resting.map(({ session }) => this.closeSession(session)));
  }

  /** Closes the sessions that have been idle for long, or are too many. */
  async sweep(now = Date.now()): Promise<void> {
    const stale = this.sessions
      .filter(({ idle }) => idle)
      .sort((a, b) => b.usedAt - a.usedAt)
      .filter(
        ({ usedAt }, rank) =>
          now - usedAt > (rank < MAX_IDLE_SESSIONS ? MAX_IDLE_MS : MIN_IDLE_MS),
      );
    await Promise.allSettled(
      stale.map(({ session }) => this.closeSession(session)),
    );
  }

  private async resume(id: string): Promise<OpenSession> {
    const earlier = this.resumed.get(id);
    if (earlier) return earlier;
    const { cwd, bot, archived } = this.stored(id);
    if (archived) throw new HttpError(404, `Session "${id}" is archived.`);
    if (!isFolder(cwd)) throw new HttpError(409, folderGone(cwd));
    const opening = this.start({ cwd, bot, from: { kind: 'resume', id } });
    this.resumed.set(id, opening);
    opening.then(
      (open) => this.askedIds.set(open, id),
      () => this.resumed.delete(id),
    );
    return opening;
  }

  private async start(
    options: Pick<SessionOptions, 'cwd' | 'bot' | 'from' | 'inherit'>,
  ): Promise<OpenSession> {
    if (this.isStopping) throw new Error('The server is stopping.');
    const app = await this.apps.acquire(options.cwd);
    return this.adopt(
      app,
      app.openSession({
        ...this.setup.session,
        from: undefined,
        ...options,
        attended: true,
        keepsIdentity: true,
        switchTo: (like, from) => this.switchTo(like, from),
      }),
    );
  }

  /** For `/resume` and its kin. The session that they are typed in goes on as it was. */
  private async switchTo(
    like: Session,
    from?: SessionSource,
  ): Promise<Session> {
    const { app, store } = await this.find(like.id);
    const named = from?.kind === 'named' && store.named(from.name);
    const id = from?.kind === 'resume' ? from.id : named;
    if (id) {
      if (!this.lookUp(id)) store.update(id, { archived: false });
      // One that began in a terminal in a bot's folder is not in the list yet.
      if (!this.bots.session(id))
        await this.catalog.add(id, { bot: DEFAULT_BOT, cwd: like.cwd });
      return (await this.find(id)).session;
    }
    this.apps.retain(app);
    return (await this.adopt(app, app.openLike(like, from))).session;
  }

  /** Takes over a use of `app`, which ends with the session or with its failure to open. */
  private async adopt(
    app: App,
    opening: Promise<Session>,
  ): Promise<OpenSession> {
    const session = await opening.catch(async (error) => {
      await this.apps.release(app);
      throw error;
    });
    const open = new OpenSession(session, app, () => {
      this.changes.publish('/api/sessions');
      this.changes.publish('/api/requests');
    });
    this.open.set(session, open);
    for (const notice of this.setup.notices(app.config, session))
      session.notify('warning', notice);
    await this.catalog.add(session.id, {
      bot: open.status.bot,
      cwd: session.cwd,
    });
    return open;
  }

  private async shut(open: OpenSession): Promise<void> {
    const { session, app, feed } = open;
    this.resumed.delete(this.askedIds.get(open) ?? '');
    try {
      await app.closeSession(session);
    } finally {
      feed.close();
      this.changes.publish('/api/sessions');
      await this.apps.release(app);
    }
  }
}
