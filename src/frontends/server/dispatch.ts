import { messageOf, UsageError } from '../../platform/errors.ts';
import { readAtMost } from '../../platform/http/body.ts';
import { parseJson } from '../../protocol/json.ts';
import { plainWords } from '../../services/config/plain-words.ts';
import { createRedactor } from '../../services/secrets/redact.ts';
import type { Hub } from './hub.ts';
import { HttpError, type Route } from './route.ts';

const MIB = 2 ** 20;
const MAX_REMEMBERED = 200;

/** Answers each request under /api with the route that it names. */
export class Dispatcher {
  /** The latest results of requests that had an `Idempotency-Key`. */
  private readonly results = new Map<string, Promise<unknown>>();

  constructor(
    private readonly routes: readonly Route[],
    private readonly hub: Hub,
  ) {}

  async answer(request: Request): Promise<Response> {
    const { hub } = this;
    const { pathname, searchParams: query } = new URL(request.url);
    const matches = this.routes.flatMap((route) => {
      const params = paramsOf(route.path, pathname);
      return params ? [{ route, params }] : [];
    });
    const match = matches.find(({ route }) => route.method === request.method);
    if (!match) {
      const status = matches.length > 0 ? 405 : 404;
      throw new HttpError(status, `There is no ${request.method} ${pathname}.`);
    }
    const { route, params } = match;
    const body = await bodyOf(request, route);
    const result = await this.once(request, body, async () =>
      route.handle({ params, query, body, request, hub }),
    );
    if (route.method !== 'GET')
      hub.changes.publish(pathname.split('/', 3).join('/'));
    return result instanceof Response ? result : json(hub, result ?? {});
  }

  /** The same request with the same key gets the first one's result. A failure may be tried again. */
  private once(
    { method, url, headers }: Request,
    body: unknown,
    handle: () => Promise<unknown>,
  ): Promise<unknown> {
    const given = headers.get('idempotency-key');
    if (!given || method === 'GET') return handle();
    const key = Bun.SHA256.hash(
      JSON.stringify([given, method, url, body]),
      'hex',
    );
    const result = this.results.get(key) ?? handle();
    this.results.set(key, result);
    result.catch(() => this.results.delete(key));
    const [oldest = ''] = this.results.keys();
    if (this.results.size > MAX_REMEMBERED) this.results.delete(oldest);
    return result;
  }
}

export function failure(hub: Hub, error: unknown): Response {
  const usual = error instanceof UsageError ? 400 : 500;
  const status = error instanceof HttpError ? error.status : usual;
  const response = json(hub, { error: messageOf(error) }, status);
  if (status === 401) response.headers.set('www-authenticate', 'Bearer');
  // What is left of the body is not read.
  if (status === 413) response.headers.set('connection', 'close');
  return response;
}

function json(hub: Hub, value: unknown, status = 200): Response {
  return Response.json(createRedactor(hub.config.secrets())(value), { status });
}

function paramsOf(
  template: string,
  pathname: string,
): Record<string, string> | undefined {
  const wanted = template.split('/');
  const given = pathname.split('/');
  if (wanted.length !== given.length) return undefined;
  const params: Record<string, string> = {};
  for (const [index, part] of wanted.entries()) {
    const value = given[index] ?? '';
    if (part.startsWith('{') && value)
      params[part.slice(1, -1)] = decode(value);
    else if (part !== value) return undefined;
  }
  return params;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new HttpError(400, 'The path has a broken % escape.');
  }
}

async function bodyOf(request: Request, route: Route): Promise<unknown> {
  if (!route.body) return undefined;
  const { maxBodyMib = 1 } = route;
  const bytes = await readAtMost(request, maxBodyMib * MIB);
  if (!bytes)
    throw new HttpError(413, `The body is over ${maxBodyMib} MiB, the limit.`);
  const given = parseJson(new TextDecoder().decode(bytes) || '{}');
  if (given === undefined) throw new HttpError(400, 'The body is not JSON.');
  const parsed = route.body.safeParse(given, { error: plainWords });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
  throw new HttpError(400, faults.join('\n'));
}
