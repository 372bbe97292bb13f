/**
 * `minicode serve`: the HTTP API, the web UI's files and the Feishu bots.
 *
 * A request passes guard.ts, and dispatch.ts then hands it to a route in
 * routes/. Routes share the hub (hub.ts), which holds the open sessions
 * (open-session.ts). The server holds all state, and clients follow it: a session
 * through its numbered events (feed.ts), and the rest through changes.ts. A page
 * gets both over one WebSocket (socket.ts).
 *
 * - apps.ts has one App for each project folder; catalog.ts lists the stored sessions.
 * - input.ts takes a prompt or a command; marks.ts stores what only people see.
 * - schemas.ts and openapi.ts describe the API.
 * - assets.ts serves the web UI, which bundle.ts builds.
 */

import { codeOf, messageOf, UsageError } from '../../platform/errors.ts';
import type { Config } from '../../services/config/index.ts';
import { serveAsset } from './assets.ts';
import { Dispatcher, failure } from './dispatch.ts';
import { Guard, SECURITY_HEADERS } from './guard.ts';
import type { Hub } from './hub.ts';
import { HttpError } from './route.ts';
import { ROUTES } from './routes/index.ts';
import { SOCKET_PATH, type SocketState, socketHandler } from './socket.ts';

/** Above every route's own limit, so that those can explain themselves. */
const MAX_BODY_BYTES = 64 * 2 ** 20;
/** A connection that takes nothing for this long is dropped. */
const IDLE_SECONDS = 30;
const EVERY_ADDRESS = ['0.0.0.0', '[::]'];

interface Listening {
  /** With the token. */
  url: string;
  loopback: boolean;
  stop(): Promise<void>;
}

export function listen(hub: Hub, host: string, port: number): Listening {
  const name = URL.parse(
    `http://${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}`,
  )?.hostname;
  if (!name) throw new UsageError(`"${host}" is no address to listen on.`);
  const guard = new Guard(name);
  // Hidden like a key, should it turn up in a file or a command's output.
  hub.config.keyring.secrets.push(guard.token);
  const dispatcher = new Dispatcher(ROUTES, hub);
  try {
    const server = Bun.serve<SocketState>({
      hostname: name.replace(/^\[|\]$/g, ''),
      port,
      development: false,
      // Otherwise a second server could share the port, and get our requests.
      reusePort: false,
      idleTimeout: IDLE_SECONDS,
      maxRequestBodySize: MAX_BODY_BYTES,
      websocket: socketHandler(hub),
      async fetch(request, self) {
        const response = await answer(
          request,
          self,
          guard,
          dispatcher,
          hub,
        ).catch((error) => failure(hub, error));
        return response && secured(response);
      },
    });
    const shown = EVERY_ADDRESS.includes(name) ? '127.0.0.1' : name;
    return {
      url: `http://${shown}:${server.port}/?token=${guard.token}`,
      loopback: guard.loopback,
      stop: () => server.stop(true),
    };
  } catch (error) {
    throw new UsageError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} of ${name} is in use. Choose another with --port.`
        : `Cannot listen on ${name}:${port}: ${messageOf(error)}`,
    );
  }
}

/** Nothing, if the request has become a WebSocket. */
async function answer(
  request: Request,
  server: Bun.Server<SocketState>,
  guard: Guard,
  dispatcher: Dispatcher,
  { config }: Hub,
): Promise<Response | undefined> {
  guard.checkSite(request);
  const { pathname } = new URL(request.url);
  if (!/^\/api(\/|$)/.test(pathname)) return page(request, pathname, config);
  guard.checkToken(request);
  if (pathname === SOCKET_PATH) {
    const headers = { 'sec-websocket-protocol': 'minicode' };
    if (server.upgrade(request, { data: {}, headers })) return undefined;
    throw new HttpError(426, 'This path takes a WebSocket.');
  }
  // A route may wait for a model or a person.
  server.timeout(request, 0);
  try {
    return await dispatcher.answer(request);
  } finally {
    server.timeout(request, IDLE_SECONDS);
  }
}

async function page(
  { method }: Request,
  pathname: string,
  config: Config,
): Promise<Response> {
  const asset =
    ['GET', 'HEAD'].includes(method) && (await serveAsset(pathname, config));
  if (!asset) throw new HttpError(404, 'There is no such page.');
  return asset;
}

function secured(response: Response): Response {
  const { headers } = response;
  for (const [name, value] of Object.entries(SECURITY_HEADERS))
    headers.set(name, value);
  if (!headers.has('cache-control')) headers.set('cache-control', 'no-store');
  return response;
}
