import { eventsOf } from './events.ts';
import { storedToken } from './token.ts';

/** Fired on `window` when the server turns the token down. */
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
  const headers = { ...init.headers, authorization: `Bearer ${storedToken()}` };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(UNAUTHORIZED));
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? response.statusText);
}

function method(name: string): <T>(path: string, body?: unknown) => Promise<T> {
  return async (path, body) => {
    const response = await send(path, {
      method: name,
      ...(body !== undefined && {
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }),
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

/**
 * Follows server-sent events, resuming after a drop, until the returned
 * function is called. EventSource cannot send the token in a header.
 */
export function subscribe<T>(
  path: string,
  onEvent: (event: T) => void,
  onConnection?: (connected: boolean) => void,
): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  const headers: Record<string, string> = {};

  async function listen(): Promise<void> {
    const { body } = await send(path, { headers, signal });
    onConnection?.(true);
    if (!body) return;
    for await (const { id, data } of eventsOf(body)) {
      if (id) headers['last-event-id'] = id;
      if (data && !signal.aborted) onEvent(JSON.parse(data));
    }
  }

  async function persist(): Promise<void> {
    while (!signal.aborted) {
      const failure = await listen().catch((error: unknown) => error);
      if (signal.aborted) return;
      if (failure) onConnection?.(false);
      if (failure instanceof ApiError && failure.status < 500) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  persist();
  return () => stop.abort();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
