import { storedToken } from './token.ts';

/** Fired on `window` with a token that the server has turned down. */
export const UNAUTHORIZED = 'minicode:unauthorized';
export const RETRY_MS = 1000;
export const UNREACHABLE = 'Cannot reach minicode. Is it still running?';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

async function send(path: string, init: RequestInit): Promise<Response> {
  const token = storedToken();
  const headers = { ...init.headers, authorization: `Bearer ${token}` };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401)
    dispatchEvent(new CustomEvent(UNAUTHORIZED, { detail: token }));
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? response.statusText);
}

/** Requests with the same `once` and the same body are carried out once. */
type Method = <T>(path: string, body?: unknown, once?: string) => Promise<T>;

function method(name: string): Method {
  return async (path, body, once) => {
    const response = await send(path, {
      method: name,
      headers: {
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...(once && { 'idempotency-key': once }),
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return text ? JSON.parse(text) : undefined;
  };
}

/** Paths are whole, as in `/api/bots`. A failure throws the server's message. */
export const api = {
  get: method('GET'),
  post: method('POST'),
  put: method('PUT'),
  patch: method('PATCH'),
  delete: method('DELETE'),
};

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}

/** `crypto.randomUUID` is missing from a page that is served to another machine. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join('-');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
