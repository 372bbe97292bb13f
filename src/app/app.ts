import type { Extension } from '../agent/extension.ts';
import { PathLocks } from '../agent/locks.ts';
import { Session } from '../agent/session.ts';
import { Slots } from '../agent/slots.ts';
import { DEFAULT_IDENTITY } from '../agent/system-prompt.ts';
import type { Host } from '../platform/host.ts';
import { createHttpClient, type HttpClient } from '../platform/http.ts';
import { realPath } from '../platform/paths.ts';
import { createSandbox } from '../platform/sandbox/index.ts';
import { makeTempDir } from '../platform/temp.ts';
import type { Config } from '../services/config/index.ts';
import type { Model } from '../services/llm/model.ts';
import { createRedactor } from '../services/secrets/redact.ts';
import { copyStored, isStored } from '../services/storage/blobs.ts';
import { projectPath } from '../services/storage/layout.ts';
import { projectFolder } from '../services/store/projects.ts';
import { SessionStore } from '../services/store/sessions.ts';
import type { StoredLog } from '../services/store/stored-log.ts';
import { createFeatures } from './features.ts';
import { Models } from './models.ts';
import { openLog, type SessionSource, tellOfMoves } from './open-log.ts';
import { createPermissions } from './permissions.ts';
import { withBuiltSchemas } from './tool-schemas.ts';
import { createToolbox } from './tools.ts';

const DEFAULT_CONCURRENCY = 4;
const DAY_MS = 86_400_000;

export interface SessionOptions {
  cwd: string;
  /** Whether a person is there to answer requests. */
  attended: boolean;
  /** Whether that person is at this machine's own terminal. */
  atTerminal?: boolean;
  maxReplies?: number;
  /** Limits the tools to these names. */
  tools?: readonly string[];
  /** In place of the configured model. */
  model?: Model;
  /** Without it the session is a new one. */
  from?: SessionSource;
}

interface Live {
  options: Omit<SessionOptions, 'from'>;
  store: SessionStore;
  log: StoredLog;
}

/** The features and the live sessions of one process. */
export class App {
  readonly host: Host;
  readonly http: HttpClient;
  readonly extensions: Extension[];
  private loaded?: Promise<void>;
  private readonly models: Models;
  private readonly locks: PathLocks;
  private readonly sessions = new Map<Session, Live>();
  private readonly stores = new Map<string, SessionStore>();
  /** Where things are stored: the data folder, or a temp folder in its place. */
  readonly stateDir: string;

  constructor(
    readonly config: Config,
    more: readonly Extension[] = [],
    /** Another app of this process, whose write locks and storage it shares. */
    sibling?: App,
  ) {
    const { home, installDir, dataDir, writable } = config.folders;
    const machine = {
      home,
      installDir,
      dataDir,
      commandEnv: config.commandEnv(),
    };
    const sandbox = createSandbox({
      ...machine,
      secretPaths: config.layers.flatMap(({ kind, path, settings }) =>
        [kind === 'baked' ? path : undefined, settings.keyFile].filter(
          (one) => one !== undefined,
        ),
      ),
      setting: config.get((all) => all.sandbox),
    });
    const encoding = config.get((all) => all.encoding);
    this.host = { ...machine, sandbox, encoding };
    this.locks = sibling?.locks ?? new PathLocks();
    this.stateDir =
      sibling?.stateDir ?? (writable ? realPath(dataDir) : makeTempDir('data'));
    this.http = createHttpClient(config.httpOptions());
    this.models = new Models(config, this.http);
    this.extensions = [...createFeatures(this).map(withBuiltSchemas), ...more];
  }

  sessionStore(folder: string): SessionStore {
    const cwd = realPath(folder);
    let store = this.stores.get(cwd);
    if (!store) {
      const redact = createRedactor(this.config.secrets());
      store = new SessionStore(this.stateDir, cwd, redact);
      this.stores.set(cwd, store);
      if (!this.config.folders.writable)
        this.borrowApprovals(cwd, store.projectDir);
    }
    return store;
  }

  /** The caller shows `session.log.problems` to the user. */
  async openSession({ from, ...options }: SessionOptions): Promise<Session> {
    const model = options.model ?? (await this.models.choose(options.cwd));
    this.loaded ??= this.loadMore();
    await this.loaded;
    const store = this.sessionStore(options.cwd);
    const log = openLog(store, from);
    const open = this.liveSessions().find((session) => session.log === log);
    if (open) return open;
    try {
      const live = { options, store, log };
      const session = this.createSession(live, model);
      tellOfMoves(log, session.setup);
      const days = this.config.get((all) => all.keepSessionsDays);
      if (days) store.prune(days * DAY_MS);
      log.report = (text) => session.notify('warning', text);
      this.sessions.set(session, live);
      const resumed = log.messages.length > 0 ? 'resume' : 'startup';
      for (const extension of this.extensions) {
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

  /** Opens the session that a slash command in `like` asks for. */
  switchSession(like: Session, from?: SessionSource): Promise<Session> {
    return this.openSession({ ...this.optionsOf(like), from });
  }

  /** A slash command has gone on from `session` to another. */
  leaveSession(session: Session): Promise<void> {
    return this.closeSession(session);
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

  private createSession({ options, store, log }: Live, model: Model): Session {
    const { config, extensions, locks } = this;
    const { id } = log;
    const { projectDir } = store;
    const cwd = realPath(options.cwd);
    const outputDir = store.outputDir(id);
    const permissions = createPermissions(config, this.host, {
      ...options,
      cwd,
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
      identity: config.get((all) => all.systemPrompt) ?? DEFAULT_IDENTITY,
    });
    return session;
  }

  /** Rules approved earlier hold; those approved now go with the temp folder. */
  private borrowApprovals(cwd: string, projectDir: string): void {
    const kept = projectFolder(realPath(this.host.dataDir), cwd);
    const file = projectPath(kept, 'approvals');
    if (isStored(file)) copyStored(file, projectPath(projectDir, 'approvals'));
  }

  private async loadMore(): Promise<void> {
    for (const extension of [...this.extensions]) {
      this.extensions.push(...((await extension.load?.()) ?? []));
    }
  }
}
