import { isAbsolute } from 'node:path';
import type {
  AgentContext,
  McpServer,
  SessionInfo,
} from '@agentclientprotocol/sdk';
import type { Session } from '../../agent/session.ts';
import { App } from '../../app/app.ts';
import { UsageError } from '../../platform/errors.ts';
import { isFolder } from '../../platform/find-file.ts';
import type { Config } from '../../services/config/index.ts';
import type { Settings } from '../../services/config/schema.ts';
import type { SessionStore } from '../../services/store/sessions.ts';
import { replyWatcher } from './stop-reason.ts';
import { THREAD, Thread } from './thread.ts';

export interface AcpOptions {
  /** Whose sessions are listed if the editor names no folder. */
  cwd: string;
  tools?: readonly string[];
  configure(cwd: string, mcpServers?: Settings['mcpServers']): Promise<Config>;
  /** What the user should know before the first prompt. */
  notices(config: Config, session: Session): string[];
}

interface ThreadSetup {
  cwd: string;
  mcpServers?: McpServer[];
}

/** The open threads. Each has an App, as folder and MCP servers are its own. */
export class Threads {
  private readonly threads = new Map<string, Thread>();
  /** Includes those of threads that are still opening. */
  private readonly apps = new Set<App>();

  constructor(private readonly options: AcpOptions) {}

  async open(
    { cwd, mcpServers = [] }: ThreadSetup,
    editor: AgentContext,
    id?: string,
  ): Promise<Thread> {
    const known = id && this.threads.get(id);
    if (known) return known;
    const app = await this.startApp(cwd, mcpServers);
    try {
      const session = await app.openSession({
        cwd,
        attended: true,
        keepsIdentity: true,
        tools: this.options.tools,
        from:
          id === undefined
            ? undefined
            : {
                kind: 'resume',
                id: sessionOfThread(app.sessionStore(cwd), id),
              },
      });
      const thread = new Thread(id ?? session.id, app, session, editor);
      this.threads.set(thread.id, thread);
      // An editor drops updates that come before it is told the session's id.
      setTimeout(() => thread.greet(this.options.notices(app.config, session)));
      return thread;
    } catch (error) {
      await this.stopApp(app);
      throw error;
    }
  }

  get(id: string): Thread {
    const thread = this.threads.get(id);
    if (!thread) throw new UsageError(`Session ${id} is not open.`);
    return thread;
  }

  cancel(id: string): void {
    this.threads.get(id)?.cancel();
  }

  async list(folder?: string | null): Promise<SessionInfo[]> {
    const cwd = folder ?? this.options.cwd;
    const app = await this.startApp(cwd, []);
    try {
      return app
        .sessionStore(cwd)
        .list()
        .filter(({ archived }) => !archived)
        .map(({ id, title, updatedAt }) => ({
          sessionId: id,
          cwd,
          title,
          updatedAt: new Date(updatedAt).toISOString(),
        }));
    } finally {
      await this.stopApp(app);
    }
  }

  async close(id: string): Promise<void> {
    const thread = this.get(id);
    this.threads.delete(id);
    thread.cancel();
    await this.stopApp(thread.app);
  }

  async closeAll(): Promise<void> {
    for (const thread of this.threads.values()) thread.cancel();
    await Promise.all([...this.apps].map((app) => this.stopApp(app)));
  }

  private async startApp(cwd: string, servers: McpServer[]): Promise<App> {
    if (!isAbsolute(cwd) || !isFolder(cwd)) {
      throw new UsageError(`${cwd} is not the absolute path of a folder.`);
    }
    const named = servers.map((server) => [server.name, settingsOf(server)]);
    const config = await this.options.configure(cwd, Object.fromEntries(named));
    const [sibling] = this.apps;
    const app = new App(config, [replyWatcher], sibling);
    this.apps.add(app);
    return app;
  }

  private async stopApp(app: App): Promise<void> {
    if (this.apps.delete(app)) await app.close();
  }
}

/** A thread has its first session's id, but `/clear` archives that and goes on in another. */
function sessionOfThread(store: SessionStore, id: string): string {
  const sessions = store.list();
  if (!sessions.some((one) => one.id === id && one.archived)) return id;
  const next = sessions.find(
    (one) => !one.archived && store.read(one.id).state(THREAD) === id,
  );
  return next?.id ?? id;
}

function settingsOf(server: McpServer): object {
  if ('command' in server) {
    const { command, args, env } = server;
    return { command, args, env: tableOf(env) };
  }
  const { type, url, headers } = server;
  return { type, url, headers: tableOf(headers) };
}

function tableOf(pairs: { name: string; value: string }[] = []): object {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
