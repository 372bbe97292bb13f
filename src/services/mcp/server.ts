import type { Prompt, Tool } from '@modelcontextprotocol/client';
import { head } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import { createHttpClient, type HttpClient } from '../../platform/http.ts';
import type { Config } from '../config/index.ts';
import { createRedactor } from '../secrets/redact.ts';
import { SECRET_NAME } from '../secrets/settings.ts';
import { McpClient, type McpOptions } from './client.ts';
import { type ServerEntry, unsealed } from './entries.ts';
import { hideSecrets, type Logins } from './logins.ts';
import { addressOf, asStrings, type McpServerConfig } from './server-config.ts';

export interface ServerServices {
  config: Config;
  logins: Logins;
  onFailure?(server: McpServer): void;
}

const MAX_PROBLEM_CHARS = 1000;

/** Redirects and logins lead to further hosts, which the policy must allow too. */
export function httpForMcp(config: Config): HttpClient {
  return createHttpClient({
    ...config.httpOptions(),
    checkUrl: (url) => config.policy.checkHost(url),
  });
}

/** A configured server, and how its connection stands. */
export class McpServer {
  readonly name: string;
  status: 'disabled' | 'connecting' | 'connected' | 'failed';
  problem?: string;
  client?: McpClient;
  /** What was left out of its lists, and why. */
  readonly skipped = new Set<string>();
  /** Replaced whole on a change. */
  offer: { tools: Tool[]; prompts: Prompt[] } = { tools: [], prompts: [] };
  /** Settles when connecting and listing are over, however they went. */
  settled: Promise<void> = Promise.resolve();
  private readonly closing = new AbortController();
  private relisting = false;

  constructor(
    readonly entry: ServerEntry,
    private readonly services: ServerServices,
  ) {
    this.name = entry.name;
    this.status = entry.enabled ? 'connecting' : 'disabled';
  }

  start(cwd: string): void {
    if (!this.entry.enabled) return;
    this.status = 'connecting';
    this.problem = undefined;
    this.settled = this.connect(cwd).catch((error) => this.fail(error));
  }

  /** Connects again first, if the server has gone since. */
  async use<T>(
    cwd: string,
    work: (client: McpClient) => Promise<T>,
  ): Promise<T> {
    if (this.status === 'failed') this.start(cwd);
    await this.settled;
    const { client } = this;
    if (!client) throw new Error(this.failure);
    try {
      return await work(client);
    } catch (error) {
      const { statusOf } = await import('./connect.ts');
      // A restarted server has forgotten the session, or the login has lapsed.
      if ([400, 401, 404].includes(statusOf(error) ?? 0))
        await this.fail(error);
      throw new Error(
        `MCP server "${this.name}": ${this.problem ?? messageOf(error)}`,
      );
    }
  }

  get failure(): string {
    return `MCP server "${this.name}" failed: ${this.problem}`;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.disconnect();
    await this.settled;
    await this.disconnect();
  }

  private async connect(cwd: string): Promise<void> {
    const { config } = this.services;
    const { server, authProvider } = await this.withLogin();
    const secret = Object.entries(asStrings(server.headers)).filter(([name]) =>
      SECRET_NAME.test(name),
    );
    hideSecrets(
      config,
      secret.map(([, value]) => value.split(' ').at(-1)),
    );
    const client: McpClient = await McpClient.connect(this.name, server, {
      cwd: this.entry.place.kind === 'project' ? config.project.root : cwd,
      env: {
        NODE_EXTRA_CA_CERTS: config.get((all) => all.caFile),
        ...config.commandEnv(),
      },
      http: server.url ? httpForMcp(config) : undefined,
      authProvider,
      signal: this.closing.signal,
      onSkipped: (problem) =>
        this.skipped.add(head(problem, MAX_PROBLEM_CHARS)),
      onListChanged: () => this.relist(),
      onClose: () => {
        if (this.client === client) void this.fail('It closed the connection.');
      },
    });
    this.client = client;
    this.closing.signal.throwIfAborted();
    await this.list(client);
    this.status = 'connected';
  }

  private async withLogin(): Promise<
    { server: McpServerConfig } & Pick<McpOptions, 'authProvider'>
  > {
    const server = unsealed(this.entry, this.services.config);
    if (!server.url) return { server };
    const { logins } = this.services;
    const address = addressOf(server);
    const { machineProvider, renewingProvider } = await import('./oauth.ts');
    const machine = machineProvider(server);
    if (machine) {
      hideSecrets(this.services.config, [server.oauth?.clientSecret]);
      return { server, authProvider: machine };
    }
    const login = await logins.find(this.name, address);
    if (!login) return { server };
    if (login.token) {
      const others = Object.entries(server.headers ?? {}).filter(
        ([name]) => !/^authorization$/i.test(name),
      );
      const headers = {
        ...Object.fromEntries(others),
        Authorization: `Bearer ${login.token}`,
      };
      return { server: { ...server, headers } };
    }
    return {
      server,
      authProvider: renewingProvider(login, () =>
        logins.save(this.name, address, login),
      ),
    };
  }

  private async list(client: McpClient): Promise<void> {
    // Broken prompts are no reason to go without the tools.
    const [tools, prompts] = await Promise.all([
      client.listTools(),
      client.listPrompts().catch(() => []),
    ]);
    this.offer = { tools, prompts };
  }

  /** A burst of changes costs one listing. If that fails, the old list stands. */
  private relist(): void {
    if (this.relisting) return;
    this.relisting = true;
    this.settled = this.settled.then(async () => {
      this.relisting = false;
      if (this.client) await this.list(this.client).catch(() => {});
    });
  }

  private async fail(error: unknown): Promise<void> {
    if (this.closing.signal.aborted) return;
    const closed = this.disconnect();
    const { statusOf } = await import('./connect.ts');
    const problem =
      statusOf(error) === 401
        ? `It wants a login. Run: minicode mcp login ${this.name}`
        : messageOf(error);
    const known = this.status === 'failed';
    this.status = 'failed';
    this.problem = head(
      createRedactor(this.services.config.secrets())(problem),
      MAX_PROBLEM_CHARS,
    );
    if (!known) this.services.onFailure?.(this);
    await closed;
  }

  private async disconnect(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    await client?.close();
  }
}
