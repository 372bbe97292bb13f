import { bareHost, portOf } from './address.ts';
import { unreachable } from './errors.ts';

/** Makes one request with Bun's `fetch`, which must get all of `init`. */
export type Send<T> = (init: BunFetchRequestInit) => Promise<T>;

const PROBE_AFTER_MS = 1000;
const PROBE_LIMIT_MS = 3000;

/**
 * `fetch` cannot tell a server that is thinking from an address that swallows
 * packets. So there is no time limit, but when an answer is slow to start, a
 * second, empty connection finds out whether anything is there.
 */
export async function sendWatched<T>(
  url: URL,
  proxy: URL | undefined,
  init: BunFetchRequestInit,
  send: Send<T>,
): Promise<T> {
  const request = new AbortController();
  const probe = new AbortController();
  const timer = setTimeout(async () => {
    if (!(await isSilent(proxy ?? url, probe.signal))) return;
    request.abort(unreachable(url, proxy, 'it does not answer'));
  }, PROBE_AFTER_MS);
  try {
    return await send({
      ...init,
      signal: AbortSignal.any([request.signal, init.signal ?? request.signal]),
      proxy: proxy ? { url: proxy.href, respectNoProxy: false } : false,
      redirect: 'manual',
      timeout: false,
    });
  } finally {
    clearTimeout(timer);
    probe.abort();
  }
}

async function isSilent(url: URL, signal: AbortSignal): Promise<boolean> {
  const { connect } = await import('node:net');
  if (signal.aborted) return false;
  return new Promise((resolve) => {
    const socket = connect({ host: bareHost(url), port: portOf(url) });
    const settle = (silent: boolean): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(silent);
    };
    const timer = setTimeout(settle, PROBE_LIMIT_MS, true);
    // A refusal is an answer, and one that the request itself will meet.
    socket.on('connect', () => settle(false)).on('error', () => settle(false));
    signal.addEventListener('abort', () => settle(false));
  });
}
