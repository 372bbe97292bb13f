import type { Session } from '../../agent/session.ts';
import type { Config } from '../../services/config/index.ts';
import { readEntries } from '../../services/mcp/entries.ts';
import { Logins } from '../../services/mcp/logins.ts';
import { describeServers, untrustedNotes } from '../../services/mcp/report.ts';
import { McpServer } from '../../services/mcp/server.ts';

/** The configured servers, which all sessions of the process share. */
export class McpServers {
  readonly sessions = new Set<Session>();
  private started = false;

  private constructor(
    private readonly config: Config,
    private readonly all: McpServer[],
    private readonly problems: string[],
  ) {}

  static async open(config: Config): Promise<McpServers> {
    const { entries, problems } = await readEntries(config);
    const services = {
      config,
      logins: new Logins(config),
      onFailure({ failure }: McpServer): void {
        for (const session of hub.sessions) session.notify('warning', failure);
      },
    };
    const hub: McpServers = new McpServers(
      config,
      entries.map((entry) => new McpServer(entry, services)),
      problems,
    );
    return hub;
  }

  get servers(): McpServer[] {
    return this.all.filter(({ entry }) => entry.enabled);
  }

  /** The first session starts the servers, and waits for none. */
  join(session: Session): void {
    this.sessions.add(session);
    if (this.started) return;
    this.started = true;
    for (const problem of this.problems) session.notify('warning', problem);
    for (const server of this.servers) server.start(session.cwd);
  }

  report(args: string, session: Session): string {
    if (args && args !== 'retry') throw new Error('Usage: /mcp [retry]');
    for (const server of args ? this.servers : []) {
      if (server.status === 'failed') server.start(session.cwd);
    }
    return [
      ...describeServers(this.all),
      ...this.problems,
      ...untrustedNotes(this.config),
    ].join('\n');
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((server) => server.close()));
  }
}

/** Waits until `servers` have settled, the user interrupts or `limitMs` is over. */
export async function waitFor(
  servers: readonly McpServer[],
  session: Session,
  limitMs?: number,
): Promise<void> {
  const signal = session.turn?.signal;
  if (signal?.aborted) return;
  const { promise, resolve } = Promise.withResolvers<unknown>();
  const timer =
    limitMs === undefined ? undefined : setTimeout(resolve, limitMs);
  signal?.addEventListener('abort', resolve);
  await Promise.race([
    promise,
    Promise.all(servers.map(({ settled }) => settled)),
  ]);
  clearTimeout(timer);
  signal?.removeEventListener('abort', resolve);
}
