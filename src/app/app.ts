import { join } from 'node:path';
import type { Extension } from '../agent/extension.ts';
import { PathLocks } from '../agent/locks.ts';
import { Session } from '../agent/session.ts';
import { DEFAULT_IDENTITY } from '../agent/system-prompt.ts';
import type { Tool } from '../agent/tool.ts';
import { Toolbox } from '../agent/toolbox.ts';
import { UsageError } from '../platform/errors.ts';
import type { Host } from '../platform/host.ts';
import { createHttpClient, type HttpClient } from '../platform/http.ts';
import { realPath } from '../platform/paths.ts';
import { createSandbox } from '../platform/sandbox/index.ts';
import { makeTempDir } from '../platform/temp.ts';
import type { Config } from '../services/config/index.ts';
import { createRedactor } from '../services/config/redact.ts';
import { createProvider } from '../services/llm/index.ts';
import type { Model } from '../services/llm/model.ts';
import { SessionLog } from '../services/store/log.ts';
import { projectFolder } from '../services/store/projects.ts';
import { createFeatures } from './features.ts';
import { createPermissions } from './permissions.ts';

const DEFAULT_CONTEXT_WINDOW = 128_000;

export interface SessionOptions {
  cwd: string;
  /** Whether a person is there to answer requests. */
  attended: boolean;
  maxReplies?: number;
  /** Limits the tools to these names. */
  tools?: readonly string[];
  /** In place of the configured model. */
  model?: Model;
}

/** The features and the live sessions of one process. */
export class App {
  readonly host: Host;
  readonly http: HttpClient;
  private readonly extensions: Extension[];
  private readonly locks = new PathLocks();
  private readonly sessions = new Set<Session>();
  /** Where things are stored: the data folder, or a temp folder in its place. */
  readonly stateDir: string;

  constructor(
    readonly config: Config,
    more: readonly Extension[] = [],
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
      secretPaths: config.layers.flatMap(
        ({ kind, path }) => (kind === 'baked' && path) || [],
      ),
      setting: config.get((all) => all.sandbox),
    });
    this.host = { ...machine, sandbox };
    this.stateDir = writable ? realPath(dataDir) : makeTempDir('data');
    this.http = createHttpClient({
      env: config.env,
      caFile: config.get((all) => all.caFile),
    });
    this.extensions = [...createFeatures(this.host, config), ...more];
  }

  openSession(options: SessionOptions): Session {
    const { config, extensions, locks } = this;
    const id = Bun.randomUUIDv7();
    const cwd = realPath(options.cwd);
    const outputDir = join(this.stateDir, 'output', id);
    const projectDir = projectFolder(this.stateDir, cwd);
    const permissions = createPermissions(config, this.host, {
      ...options,
      cwd,
      projectDir,
      outputDir,
    });
    const session = new Session({
      ...options,
      id,
      cwd,
      outputDir,
      projectDir,
      permissions,
      redact: createRedactor(config.secrets()),
      extensions,
      locks,
      log: new SessionLog(),
      model: options.model ?? this.configuredModel(),
      tools: new Toolbox(this.pickTools(options.tools), (name) =>
        permissions.hides(name),
      ),
      identity: config.get((all) => all.systemPrompt) ?? DEFAULT_IDENTITY,
    });
    this.sessions.add(session);
    return session;
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions].map((session) => session.close()));
    await Promise.all(this.extensions.map((one) => one.dispose?.()));
    await this.host.sandbox.close();
  }

  private pickTools(names: readonly string[] | undefined): Tool[] {
    const all = this.extensions.flatMap(({ tools }) => tools ?? []);
    if (!names) return all;
    const named = (name: string): Tool => {
      const tool = all.find(
        (one) => one.name.toLowerCase() === name.toLowerCase(),
      );
      if (tool) return tool;
      throw new UsageError(
        `There is no tool "${name}". The tools are: ${all.map((one) => one.name).join(', ')}.`,
      );
    };
    return [...new Set(names.map(named))];
  }

  private configuredModel(): Model {
    const endpoint = this.config.endpoint();
    return {
      name: endpoint.model,
      provider: createProvider(endpoint, this.http),
      contextWindow: endpoint.contextWindow ?? DEFAULT_CONTEXT_WINDOW,
    };
  }
}
