import {
  type Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { version } from '../../../package.json';
import { ambient } from '../../platform/ambient.ts';
import { messageOf } from '../../platform/errors.ts';
import { createHttpClient } from '../../platform/http.ts';
import { withoutSecrets } from '../config/credentials.ts';
import type { McpOptions } from './client.ts';
import type { Framing } from './framing.ts';
import { LenientClient } from './lenient-client.ts';
import { addressOf, asStrings, type McpServerConfig } from './server-config.ts';
import { StdioTransport } from './stdio.ts';

const CONNECT_MS = 30_000;
const MAX_PAGES = 1000;
/** How a server of the older kind answers a Streamable HTTP request. */
const LEGACY_STATUSES = [400, 404, 405];

/** `auto` first asks for revision 2026-07-28. `legacy` opens with the older `initialize`. */
type Handshake = 'auto' | 'legacy' | { pin: '2026-07-28' };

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
  if (error instanceof UnauthorizedError) return 401;
  if (error instanceof SdkHttpError) return error.status;
  return error instanceof SseError ? error.code : undefined;
}

/** `initialize` comes first, since many older servers exit or fall silent at anything else. */
async function connectLocal(
  config: McpServerConfig,
  options: McpOptions,
  framing: Framing,
  opening: Handshake = 'legacy',
): Promise<Client> {
  const { cwd = ambient().cwd, env = withoutSecrets([], ambient().env) } =
    options;
  const transport = new StdioTransport(config, { cwd, env }, framing);
  try {
    return await shakeHands(transport, opening, config, options);
  } catch (error) {
    if (opening === 'legacy' && error instanceof ProtocolError)
      return connectLocal(config, options, framing, {
        pin: '2026-07-28',
      }).catch(() => Promise.reject(error));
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
  const overSse = (): Promise<Client> =>
    shakeHands(
      new SSEClientTransport(address, settings),
      'legacy',
      config,
      options,
    );
  const overHttp = (opening: Handshake): Promise<Client> =>
    shakeHands(
      new StreamableHTTPClientTransport(address, settings),
      opening,
      config,
      options,
    );
  if (config.type === 'sse') return overSse();
  try {
    // Some older servers answer a request that they do not know with a 500, or a page.
    return await overHttp('auto').catch((error) =>
      error instanceof SdkError &&
      error.code === SdkErrorCode.EraNegotiationFailed
        ? overHttp('legacy')
        : Promise.reject(error),
    );
  } catch (error) {
    if (!LEGACY_STATUSES.includes(statusOf(error) ?? 0)) throw error;
    return overSse().catch(() => Promise.reject(error));
  }
}

function createClient(
  mode: Handshake,
  { onListChanged, onSkipped }: McpOptions,
): Client {
  const watch = {
    autoRefresh: false,
    debounceMs: 0,
    onChanged: () => onListChanged?.(),
  };
  const client = new LenientClient(
    { name: 'minicode', version },
    {
      versionNegotiation: { mode },
      capabilities: { elicitation: { form: { applyDefaults: true } } },
      listMaxPages: MAX_PAGES,
      listChanged: onListChanged && { tools: watch, prompts: watch },
      // By default it prints to the console.
      logger: {
        warn: (text) => onSkipped?.(`${text}`.replace('[mcp-sdk] ', '')),
      },
    },
  );
  client.onSkipped = onSkipped;
  // Some servers tell of changes without having declared that they would.
  client.fallbackNotificationHandler = async ({ method }) => {
    if (/(tools|prompts)\/list_changed$/.test(method)) onListChanged?.();
  };
  return client;
}

/** The limit covers the transport's start too, which the SDK's own does not. */
async function shakeHands(
  transport: Transport,
  opening: Handshake,
  { timeout = CONNECT_MS }: McpServerConfig,
  options: McpOptions,
): Promise<Client> {
  const { signal } = options;
  signal?.throwIfAborted();
  const client = createClient(opening, options);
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
