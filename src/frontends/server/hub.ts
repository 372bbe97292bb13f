import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { App, SessionOptions } from '../../app/app.ts';
import { realPath } from '../../platform/paths.ts';
import type { Bot } from '../../protocol/bot.ts';
import type { Config } from '../../services/config/index.ts';
import type { Mode } from '../../services/permission/modes.ts';
import { Apps } from './apps.ts';
import { folderOf, openAs } from './bot-session.ts';
import { Bots, DEFAULT_BOT } from './bots.ts';
import { Platforms } from './feishu/platforms.ts';
import { Register, type Registered } from './register.ts';
import { HttpError } from './route.ts';
import { Served } from './served.ts';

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
  readonly register: Register;
  readonly platforms = new Platforms(this);
  private readonly apps: Apps;
  private readonly open = new Map<Session, Served>();
  /** By the id asked for: a session that another process holds opens as a fork. */
  private readonly resumed = new Map<string, Promise<Served>>();
  private readonly closing = new Map<string, Promise<void>>();
  /** So that being closed when idle does not change a session's mode. */
  private readonly modes = new Map<string, Mode>();
  private readonly closers: (() => unknown)[] = [];
  private readonly sweeper = setInterval(() => this.sweep(), MIN_IDLE_MS / 4);

  constructor(private readonly setup: HubSetup) {
    const botPrompt: Extension = {
      name: 'bot',
      promptSection: (session) => this.open.get(session)?.bot.prompt,
    };
    this.cwd = realPath(setup.session.cwd);
    this.apps = new Apps(setup.config, this.cwd, setup.load, [botPrompt]);
    this.stateDir = this.app.stateDir;
    this.bots = new Bots(this.stateDir);
    this.register = new Register(this.stateDir, this.cwd);
    this.sweeper.unref();
  }

  /** That of the server's folder. A reload replaces it. */
  get app(): App {
    return this.apps.main;
  }

  get config(): Config {
    return this.app.config;
  }

  get served(): Served[] {
    return [...this.open.values()];
  }

  /** New sessions use the configuration as it is on disk now. */
  reload(): Promise<void> {
    return this.apps.reload();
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
    return (await this.start(this.bots.require(bot))).session;
  }

  /** Resumes the session if it is not open. */
  async find(id: string): Promise<Served> {
    await this.closing.get(id);
    const served = this.lookUp(id) ?? (await this.resume(id));
    served.usedAt = Date.now();
    return served;
  }

  async closeSession(session: Session): Promise<void> {
    const served = this.open.get(session);
    if (!served) return;
    const { id, permissions } = session;
    this.open.delete(session);
    this.modes.set(id, permissions.mode);
    served.interrupt();
    const closed = this.shut(served).finally(() => this.closing.delete(id));
    this.closing.set(id, closed);
    await closed;
  }

  async archive(id: string): Promise<void> {
    const served = this.lookUp(id);
    if (served) await this.closeSession(served.session);
    // One without a message was never stored.
    const stored = this.register.list().find((one) => one.id === id);
    if (stored) this.register.archive(stored);
    else if (!served) throw noSession(id);
    this.modes.delete(id);
  }

  /** A slash command has rewritten the conversation, or gone on to another. */
  async follow(from: Served, to: Session): Promise<void> {
    const known = this.open.get(to);
    if (known) known.reset();
    else {
      this.apps.retain(from.app);
      await this.adopt(to, from.app, from.bot);
    }
    if (!from.app.liveSessions().includes(from.session))
      await this.closeSession(from.session);
  }

  onClose(closer: () => unknown): void {
    this.closers.push(closer);
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    for (const served of this.served) served.interrupt();
    await Promise.allSettled(this.closers.map(async (closer) => closer()));
    await Promise.allSettled([
      ...this.served.map(({ session }) => this.closeSession(session)),
      ...this.closing.values(),
    ]);
    await this.apps.close();
  }

  /** Closes the sessions that have been idle for long, or are too many. */
  async sweep(now = Date.now()): Promise<void> {
    const stale = this.served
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

  private lookUp(id: string): Served | undefined {
    return this.served.find(({ session }) => session.id === id);
  }

  private async resume(id: string): Promise<Served> {
    const earlier = this.resumed.get(id);
    if (earlier) return earlier;
    const stored = this.register.list().find((one) => one.id === id);
    if (!stored) throw noSession(id);
    const bot = this.bots.get(stored.bot) ?? this.bots.require(DEFAULT_BOT);
    const opening = this.start({ ...bot, cwd: stored.cwd }, stored);
    this.resumed.set(id, opening);
    opening.catch(() => this.resumed.delete(id));
    return opening;
  }

  private async start(bot: Bot, stored?: Registered): Promise<Served> {
    const cwd = folderOf(bot, this.cwd);
    const app = await this.apps.acquire(cwd);
    const session = await openAs(bot, app, {
      ...this.setup.session,
      cwd,
      from: stored && { kind: 'resume', id: stored.id },
    }).catch(async (error) => {
      await this.apps.release(app);
      throw error;
    });
    const mode = this.modes.get(session.id);
    if (mode && app.config.policy.modes.includes(mode))
      session.permissions.mode = mode;
    return this.adopt(session, app, bot, stored?.id);
  }

  private async adopt(
    session: Session,
    app: App,
    bot: Bot,
    askedId?: string,
  ): Promise<Served> {
    const served = new Served(session, app, bot, askedId);
    this.open.set(session, served);
    for (const notice of this.setup.notices(app.config, session))
      session.notify('warning', notice);
    await this.register.add(session.id, { bot: bot.id, cwd: session.cwd });
    return served;
  }

  private async shut({ session, app, feed, askedId }: Served): Promise<void> {
    if (askedId) this.resumed.delete(askedId);
    try {
      await app.closeSession(session);
    } finally {
      feed.close();
      await this.apps.release(app);
    }
  }
}

function noSession(id: string): HttpError {
  return new HttpError(404, `There is no session "${id}".`);
}
