import type { Extension } from '../agent/extension.ts';
import { PathLocks } from '../agent/locks.ts';
import { Session } from '../agent/session.ts';
import { Slots } from '../agent/slots.ts';
import { DEFAULT_IDENTITY } from '../agent/system-prompt.ts';
import type { Host } from '../platform/host.ts';
import { createHttpClient, type HttpClient } from '../platform/http.ts';
import { realPath } from '../platform/paths.ts';
import { createSandbox } from '../platform/sandbox/index.ts';
import { makeSensitiveTempDir } from '../platform/temp.ts';
import { IDENTITY, type SessionIdentity } from '../protocol/identity.ts';
import type { Config } from '../services/config/index.ts';
import type { Model } from '../services/llm/model.ts';
import { createRedactor } from '../services/secrets/redact.ts';
import { syncClearCopies } from '../services/storage/vaults.ts';
import { SessionStore } from '../services/store/sessions.ts';
import type { StoredLog } from '../services/store/stored-log.ts';
import { Bots } from './bots.ts';
import { createFeatures } from './features.ts';
import { createIdentityExtension, Identity } from './identity/index.ts';
import { type Limits, limitsOf } from './identity/limits.ts';
import { startingMode, storedIdentity } from './identity/stored.ts';
import { Models, unavailableModel } from './models.ts';
import { openLog, type SessionSource, tellOfMoves } from './open-log.ts';
import { createPermissions } from './permissions.ts';
import { withBuiltSchemas } from './tool-schemas.ts';
import { createToolbox } from './tools.ts';

const DEFAULT_CONCURRENCY = 4;

export interface SessionOptions {
  cwd: string;
  /** Whether a person is there to answer requests. */
  attended: boolean;
  /** Whether that person is at this machine's own terminal. */
  atTerminal?: boolean;
  maxReplies?: number;
  /** Limits the tools to these names. */
  tools?: readonly string[];
  /** The agent that `--agent` names. Its limits are among `extensions`. */
  agent?: string;
  /** For this session and its children only. They follow the app's. */
  extensions?: readonly Extension[];
  /** In place of the configured model. */
  model?: Model;
  /** Without it the session is a new one. */
  from?: SessionSource;
  /** The bot of a new session, by its id. */
  bot?: string;
  /** The identity of a new session, in place of the bot's and the configured one. */
  inherit?: SessionIdentity;
  /**
   * A stored session keeps its own model and mode. Otherwise, as on the command
   * line, those that are configured count as the user's choice for it.
   */
  keepsIdentity?: boolean;
  /** Set by a front end that keeps many sessions open: it opens those that commands ask for. */
  switchTo?(like: Session, from?: SessionSource): Promise<Session>;
}

interface Live {
  options: Omit<SessionOptions, 'from'>;
  store: SessionStore;
  log: StoredLog;
  identity?: Identity;
}

/** The features and the live sessions of one process. */
export class App {
  readonly host: Host;
  readonly http: HttpClient;
  readonly extensions: Extension[];
  private loaded?: Promise<void>;
  readonly models: Models;
  readonly bots: Bots;
  private readonly locks: PathLocks;
  private readonly sessions = new Map<Session, Live>();
  private readonly stores = new Map<string, SessionStore>();
  /** Where things are stored: the data folder, or a temp folder in its place. */
  readonly stateDir: string;

  constructor(
    public config: Config,
    more: readonly Extension[] = [],
    /** Another app of this process, whose write locks and storage it shares. */
    sibling?: App,
  ) {
    const { home, installDir, dataDir, writable } = config.folders;
    syncClearCopies(dataDir);
    const machine = {
      home,
      installDir,
      dataDir,
      commandEnv: config.commandEnv(),
    };
    const sandbox = createSandbox(config.sandboxOptions());
    const encoding = config.get((all) => all.encoding);
    this.host = { ...machine, sandbox, encoding };
    this.locks = sibling?.locks ?? new PathLocks();
    this.stateDir =
      sibling?.stateDir ??
      (writable ? realPath(dataDir) : makeSensitiveTempDir('data'));
    this.http = createHttpClient(config.httpOptions());
    this.models = new Models(config, this.http);
    this.bots = sibling?.bots ?? new Bots(this.stateDir);
    this.extensions = [
      ...createFeatures(this).map(withBuiltSchemas),
      createIdentityExtension(
        (session) => this.sessions.get(session)?.identity,
      ),
      ...more,
    ];
  }

  /** Open sessions take their providers and keys from `config` from now on. */
  reconfigure(config: Config): void {
    this.config = this.models.config = config;
  }

  /** Adds the extensions that others bring, such as plugins. */
  loadExtensions(): Promise<void> {
    this.loaded ??= this.loadMore();
    return this.loaded;
  }

  sessionStore(folder: string): SessionStore {
    const cwd = realPath(folder);
    let store = this.stores.get(cwd);
    if (!store) {
      const redact = createRedactor(this.config.secrets());
      store = new SessionStore(this.stateDir, cwd, redact);
      this.stores.set(cwd, store);
    }
    return store;
  }

  /** The caller shows `session.log.problems` to the user. */
  async openSession({ from, ...options }: SessionOptions): Promise<Session> {
    // A wrong setting is reported before any stored session is touched.
    const model =
      options.model ??
      (options.keepsIdentity
        ? undefined
        : await this.models.choose(options.cwd));
    await this.loadExtensions();
    const store = this.sessionStore(options.cwd);
    const log = openLog(store, from);
    const open = this.liveSessions().find((session) => session.log === log);
    if (open) return open;
    try {
      const live: Live = { options, store, log };
      const session = await this.createWithIdentity(live, model);
      tellOfMoves(log, session.setup);
      log.report = (text) => session.notify('warning', text);
      this.sessions.set(session, live);
      const resumed = log.messages.length > 0 ? 'resume' : 'startup';
      for (const extension of session.setup.extensions) {
        await extension.onSessionStart?.(
          session,
          from?.kind === 'fork' ? 'fork' : resumed,
        );
      }
      return session;
    } catch (error) {
      store.close(log);
      throw error;
    }
  }

  /** Opens the session that a slash command in `like` asks for. A new one is like it. */
  async switchSession(like: Session, from?: SessionSource): Promise<Session> {
    const { switchTo } = this.optionsOf(like);
    return switchTo ? switchTo(like, from) : this.openLike(like, from);
  }

  async openLike(like: Session, from?: SessionSource): Promise<Session> {
    const original = this.identityOf(like);
    original.save();
    const inherit = original.current;
    const options = { ...this.optionsOf(like), inherit, keepsIdentity: true };
    const session = await this.openSession({ ...options, from });
    const identity = this.identityOf(session);
    // The model has learned its window, and holds what `/stream` set.
    if (Bun.deepEquals(identity.current.server, inherit.server))
      identity.adopt(like.model);
    return session;
  }

  /** A slash command has gone on from `session` to another. */
  async leaveSession(session: Session): Promise<void> {
    if (!this.optionsOf(session).switchTo) await this.closeSession(session);
  }

  identityOf(session: Session): Identity {
    const identity = this.sessions.get(session)?.identity;
    if (!identity) throw new Error(`Session ${session.id} is closed.`);
    return identity;
  }

  liveSessions(): Session[] {
    return [...this.sessions.keys()];
  }

  optionsOf(session: Session): Live['options'] {
    const live = this.sessions.get(session);
    if (!live) throw new Error(`Session ${session.id} is closed.`);
    return live.options;
  }

  async closeSession(session: Session): Promise<void> {
    const live = this.sessions.get(session);
    if (!live) return;
    try {
      await session.close();
    } finally {
      this.sessions.delete(session);
      // Only to have looked at an older session does not make it the newest.
      if (live.log.state(IDENTITY)) live.identity?.save();
      // A rewind to the start takes back the record of the folders too.
      tellOfMoves(live.log, session.setup);
      live.store.close(live.log);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.liveSessions().map((one) => this.closeSession(one)));
    await Promise.all(this.extensions.map((one) => one.dispose?.()));
    await this.models.close();
    await this.host.sandbox.close();
  }

  /** `chosen` is a model that takes the place of a stored session's own. */
  private async createWithIdentity(
    live: Live,
    chosen?: Model,
  ): Promise<Session> {
    const { config } = this;
    const { options, log } = live;
    const { keepsIdentity, tools } = options;
    const stored =
      storedIdentity(log.id, log, this, options.bot) ?? options.inherit;
    const mode = startingMode(config, options, stored);
    const botId = stored ? stored.bot : options.bot;
    const bot = botId ? this.bots.get(botId) : undefined;
    const model =
      chosen ??
      (stored ? undefined : await this.models.choose(options.cwd, bot));
    // A name that is misspelt in a bot is an error for its new sessions.
    if (!stored && bot?.tools)
      createToolbox(this.extensions, bot.tools, () => session);

    const limits = await limitsOf(config, options, stored);
    log.problems.push(...limits.notices);
    const session = this.createSession(
      live,
      model ?? unavailableModel(undefined),
      limits,
    );
    const usualMode = config.policy.defaultMode(
      options.attended ? 'ask' : 'auto',
    );
    session.permissions.mode = mode ?? usualMode;
    const value = {
      ...limits.own,
      bot: botId,
      tools: stored && keepsIdentity ? stored.tools : (tools ?? stored?.tools),
      mode,
      server: model ? undefined : stored?.server,
    };
    const identity = new Identity(session, this, value, usualMode, tools);
    identity.refreshBot();
    if (model) identity.adopt(model, bot?.provider);
    await identity.refresh();
    if (log.messages.length === 0) identity.save();
    live.identity = identity;
    return session;
  }

  private createSession(
    { options, store, log }: Live,
    model: Model,
    limits: Limits,
  ): Session {
    const { config, locks } = this;
    const own = [...(options.extensions ?? []), ...limits.extensions];
    const extensions =
      own.length > 0 ? [...this.extensions, ...own] : this.extensions;
    const { id } = log;
    const { projectDir } = store;
    const cwd = realPath(options.cwd);
    const outputDir = store.outputDir(id);
    const permissions = createPermissions(config, this.host, {
      ...options,
      cwd,
      stateDir: this.stateDir,
      projectDir,
      outputDir,
    });
    const session: Session = new Session({
      ...options,
      id,
      cwd,
      outputDir,
      projectDir,
      host: this.host,
      permissions,
      redact: createRedactor(config.secrets()),
      extensions,
      locks,
      slots: new Slots(
        config.get((all) => all.maxConcurrency) ?? DEFAULT_CONCURRENCY,
      ),
      log,
      model,
      tools: createToolbox(extensions, options.tools, () => session),
      identity:
        limits.prompt ??
        config.get((all) => all.systemPrompt) ??
        DEFAULT_IDENTITY,
    });
    return session;
  }

  private async loadMore(): Promise<void> {
    for (const extension of [...this.extensions]) {
      this.extensions.push(...((await extension.load?.()) ?? []));
    }
  }
}
