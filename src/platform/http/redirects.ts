import { NetworkError } from './errors.ts';

export const MAX_REDIRECTS = 10;
export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** Any other header may hold a key, so it stays with its origin. */
const PUBLIC_HEADERS = ['accept', 'accept-language', 'range', 'user-agent'];

export function redirectTarget(response: Response, from: URL): URL | null {
  const location = response.headers.get('location');
  if (!location || !REDIRECT_STATUSES.includes(response.status)) return null;
  return URL.parse(location, from.href);
}

/** The request to make at `to`. Neither a key nor a body changes origin. */
export function redirected(
  init: RequestInit,
  status: number,
  from: URL,
  to: URL,
): RequestInit {
  const leaves = to.origin !== from.origin;
  const isWeb = /^https?:$/.test(to.protocol);
  if (init.redirect === 'error' || !isWeb || (leaves && init.body)) {
    throw new NetworkError(
      'redirect',
      `${from.origin} redirects to ${to.protocol}//${to.host}${to.pathname}, which was not followed. If that address is right, use it instead.`,
    );
  }
  const headers = [...new Headers(init.headers)].filter(
    ([name]) => !leaves || PUBLIC_HEADERS.includes(name),
  );
  const asGet = status === 303 && { method: 'GET', body: undefined };
  return { ...init, ...asGet, headers };
}
