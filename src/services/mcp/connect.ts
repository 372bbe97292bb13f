import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { version } from '../../../package.json';
import { ambient } from '../../platform/ambient.ts';
import { messageOf } from '../../platform/errors.ts';
import { createHttpClient } from '../../platform/http.ts';
import { withoutSecrets } from '../config/credentials.ts';
import type { McpOptions } from './client.ts';
import type { Framing } from './framing.ts';
import { addressOf, asStrings, type McpServerConfig } from './server-config.ts';
import { StdioTransport } from './stdio.ts';

const CONNECT_MS = 30_000;
/** How a server of the older kind answers a Streamable HTTP request. */
const LEGACY_STATUSES = [400, 404, 405];

export function connect(
  config: McpServerConfig,
  options: McpOptions,
): Promise<Client> {
  return config.command
    ? connectLocal(config, options, config.protocol ?? 'newline')
    : connectRemote(config, options);
}

/** The HTTP status behind a transport's failure. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof UnauthorizedError
    ? 401
    : (error as { code?: number }).code;
}

async function connectLocal(
  config: McpServerConfig,
  options: McpOptions,
  framing: Framing,
): Promise<Client> {
  const { cwd = ambient().cwd, env = withoutSecrets([], ambient().env) } =
    options;
  const transport = new StdioTransport(config, { cwd, env }, framing);
  try {
    return await shakeHands(transport, config, options);
  } catch (error) {
    const undecided = !config.protocol && framing === 'newline';
    if (undecided && transport.output.sawHeader)
      return connectLocal(config, options, 'content-length');
    const hint =
      undecided &&
      transport.started &&
      !transport.heard &&
      'If it frames messages with headers, set "protocol": "content-length".';
    throw new Error(
      [transport.lastWords, messageOf(error), hint].filter(Boolean).join('\n'),
    );
  }
}

async function connectRemote(
  config: McpServerConfig,
  options: McpOptions,
): Promise<Client> {
  const address = addressOf(config);
  const http = options.http ?? createHttpClient({ env: ambient().env });
  const settings = {
    authProvider: options.authProvider,
    // Sign-in may involve other hosts, which must not see the server's headers.
    fetch(url: string | URL, init?: RequestInit): Promise<Response> {
      const headers = new Headers(init?.headers);
      const own = new URL(url).origin === address.origin ? config.headers : {};
      for (const [name, value] of Object.entries(asStrings(own))) {
        if (!headers.has(name)) headers.set(name, value);
      }
      return http.fetch(url, { ...init, headers });
    },
  };
  const legacy = (): Promise<Client> =>
    shakeHands(new SSEClientTransport(address, settings), config, options);
  if (config.type === 'sse') return legacy();
  try {
    return await shakeHands(
      new StreamableHTTPClientTransport(address, settings),
      config,
      options,
    );
  } catch (error) {
    if (!LEGACY_STATUSES.includes(statusOf(error) ?? 0)) throw error;
    return legacy().catch(() => Promise.reject(error));
  }
}

/** The limit covers the transport's start too, which the SDK's own does not. */
async function shakeHands(
  transport: Transport,
  { timeout = CONNECT_MS }: McpServerConfig,
  { signal }: McpOptions,
): Promise<Client> {
  signal?.throwIfAborted();
  const client = new Client({ name: 'minicode', version });
  const { promise: givenUp, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(
    reject,
    timeout,
    new Error(`It did not answer within ${timeout} ms.`),
  );
  const abort = (): void => reject(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    await Promise.race([client.connect(transport, { timeout }), givenUp]);
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
