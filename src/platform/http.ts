import { isTimeOut } from './errors.ts';
import type { Environment } from './host.ts';
import { loadAuthorities, loadIdentity } from './http/certificates.ts';
import { explain, NetworkError, unreachable } from './http/errors.ts';
import { proxyFor } from './http/proxy.ts';
import { MAX_REDIRECTS, redirected, redirectTarget } from './http/redirects.ts';
import { type Send, sendWatched } from './http/watch.ts';

/** The one way out to the network. It owns proxy, trust and time-outs. */
export interface HttpClient {
  /** With an `address`, a plain HTTP request goes there, and its host is not looked up. */
  fetch(
    url: string | URL,
    init?: RequestInit & { address?: string },
  ): Promise<Response>;
  /** The same way to `url`, for a library that calls `fetch` itself. No redirect is followed. */
  route<T>(url: URL, init: RequestInit, send: Send<T>): Promise<T>;
}

export interface HttpOptions {
  env: Environment;
  /** A PEM file of authorities to trust beside the system's. */
  caFile?: string;
  /** A client certificate in PEM, for servers that ask for one. */
  certFile?: string;
  /** Its private key, if that is not in `certFile`. */
  keyFile?: string;
  /** Throws for an address that must not be reached. Each redirect is checked too. */
  checkUrl?(url: URL): void;
}

export function createHttpClient({
  env,
  caFile,
  certFile,
  keyFile,
  checkUrl,
}: HttpOptions): HttpClient {
  // Reading the system's store is slow, so it waits until a certificate turns
  // up that the runtime's own authorities do not vouch for.
  let authorities: Promise<string[]> | undefined;

  async function route<T>(
    url: URL,
    init: RequestInit,
    send: Send<T>,
  ): Promise<T> {
    checkUrl?.(url);
    const proxy = await proxyFor(url, env);
    const ca = url.protocol === 'https:' ? await authorities : undefined;
    const identity =
      url.protocol === 'https:' &&
      certFile &&
      (await loadIdentity(certFile, keyFile));
    const tls = ca || identity ? { ca, ...identity } : undefined;
    try {
      return await sendWatched(url, proxy, { ...init, tls }, send);
    } catch (error) {
      if (isTimeOut(error))
        throw unreachable(url, proxy, 'it did not answer in time');
      if (init.signal?.aborted || error instanceof NetworkError) throw error;
      const failure = explain(error, url, proxy);
      const mayWiden = !ca && url.protocol === 'https:';
      if (failure.fault !== 'untrusted' || !mayWiden) throw failure;
      authorities ??= loadAuthorities(caFile);
      return route(url, init, send);
    }
  }

  return {
    route,
    async fetch(given, { address, ...first } = {}) {
      let url = new URL(given);
      let init: RequestInit = first;
      for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
        const response = await route(url, init, (options) =>
          address && hops === 0
            ? fetchAt(address, url, options)
            : fetch(url, options),
        );
        const target = redirectTarget(response, url);
        if (!target || init.redirect === 'manual') return response;
        await response.body?.cancel();
        init = redirected(init, response.status, url, target);
        url = target;
      }
      throw new NetworkError('redirect', `${url.origin} redirects endlessly.`);
    },
  };
}

function fetchAt(
  address: string,
  url: URL,
  init: BunFetchRequestInit,
): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set('host', url.host);
  const target = Object.assign(new URL(url), { hostname: address });
  return fetch(target, { ...init, headers });
}
