import { messageOf, UsageError } from '../../platform/errors.ts';
import { readAtMost } from '../../platform/http/body.ts';
import { parseJson } from '../../protocol/json.ts';
import { createRedactor } from '../../services/secrets/redact.ts';
import type { Hub } from './hub.ts';
import { HttpError, type Route } from './route.ts';

const MIB = 2 ** 20;

/** Answers a request under /api with the route that it names. */
export async function dispatch(
  routes: readonly Route[],
  request: Request,
  hub: Hub,
): Promise<Response> {
  const { pathname, searchParams: query } = new URL(request.url);
  const matches = routes.flatMap((route) => {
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
  const result = await route.handle({ params, query, body, request, hub });
  return result instanceof Response ? result : json(hub, result ?? {});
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
  const parsed = route.body.safeParse(given);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
  throw new HttpError(400, faults.join('; '));
}
