import type { Environment } from './host.ts';

/** The one way out to the network. It owns proxy, trust and time-outs. */
export interface HttpClient {
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
}

export interface HttpOptions {
  env: Environment;
  /** A PEM file of authorities to trust beside the system's. */
  caFile?: string;
  /** A client certificate in PEM, for servers that ask for one. */
  certFile?: string;
  /** Its private key, if that is not in `certFile`. */
  keyFile?: string;
}

export type NetworkFault =
  'unreachable' | 'dropped' | 'untrusted' | 'tls' | 'proxy' | 'redirect';

/** A request that got no answer. The message names address, cause and cure. */
export class NetworkError extends Error {
  constructor(
    readonly fault: NetworkFault,
    message: string,
  ) {
    super(message);
  }
}

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** Any other header may hold a key, so it stays with its origin. */
const PUBLIC_HEADERS = ['accept', 'accept-language', 'range', 'user-agent'];
const PROBE_AFTER_MS = 1000;
const PROBE_LIMIT_MS = 3000;
const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|UNTRUSTED/;

export function createHttpClient({
  env,
  caFile,
  certFile,
  keyFile,
}: HttpOptions): HttpClient {
  // Reading the system's store is slow, so it waits until a certificate turns
  // up that the runtime's own authorities do not vouch for.
  let authorities: Promise<string[]> | undefined;

  async function send(url: URL, init: RequestInit): Promise<Response> {
    const proxy = await proxyFor(url, env);
    const ca = url.protocol === 'https:' ? await authorities : undefined;
    const identity =
      url.protocol === 'https:' &&
      certFile &&
      (await loadIdentity(certFile, keyFile));
    const tls = ca || identity ? { ca, ...identity } : undefined;
    try {
      return await fetchWatched(url, proxy, { ...init, tls });
    } catch (error) {
      if (init.signal?.aborted || error instanceof NetworkError) throw error;
      const failure = explain(error, url, proxy);
      const mayWiden = !ca && url.protocol === 'https:';
      if (failure.fault !== 'untrusted' || !mayWiden) throw failure;
      authorities ??= loadAuthorities(caFile);
      return send(url, init);
    }
  }

  return {
    async fetch(address, first = {}) {
      let url = new URL(address);
      let init = first;
      for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
        const response = await send(url, init);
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

export function isLoopback({ hostname }: URL): boolean {
  return /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(
    hostname,
  );
}

function redirectTarget(response: Response, from: URL): URL | null {
  const location = response.headers.get('location');
  if (!location || !REDIRECT_STATUSES.includes(response.status)) return null;
  return URL.parse(location, from.href);
}

/** The request to make at `to`. Neither a key nor a body changes origin. */
function redirected(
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

async function proxyFor(url: URL, env: Environment): Promise<URL | undefined> {
  const read = (name: string): string | undefined =>
    env[name] || env[name.toUpperCase()];
  const value = read(`${url.protocol.slice(0, -1)}_proxy`) || read('all_proxy');
  if (!value || isLoopback(url)) return undefined;
  for (const entry of read('no_proxy')?.match(/[^\s,]+/g) ?? []) {
    if (await exempts(entry.toLowerCase(), url)) return undefined;
  }
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  throw new NetworkError(
    'proxy',
    `The proxy set for ${url.host} is not an http:// or https:// address. Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or list the host in NO_PROXY.`,
  );
}

/** A NO_PROXY entry is `*`, a domain, an address, `host:port` or a CIDR block. */
async function exempts(entry: string, url: URL): Promise<boolean> {
  const host = bareHost(url);
  if (entry.includes('/')) return inBlock(host, entry);
  const domain = entry.replace(/^\*?\./, '');
  const names = [host, url.hostname, `${url.hostname}:${portOf(url)}`];
  return entry === '*' || names.some((n) => `.${n}`.endsWith(`.${domain}`));
}

async function inBlock(host: string, cidr: string): Promise<boolean> {
  const { BlockList, isIP } = await import('node:net');
  const [base = '', bits] = cidr.split('/');
  const version = isIP(base);
  const fits = Number(bits) <= (version === 4 ? 32 : 128);
  if (!version || !fits || isIP(host) !== version) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const block = new BlockList();
  block.addSubnet(base, Number(bits), family);
  return block.check(host, family);
}

/**
 * `fetch` cannot tell a server that is thinking from an address that swallows
 * packets. So there is no time limit, but when an answer is slow to start, a
 * second, empty connection finds out whether anything is there.
 */
async function fetchWatched(
  url: URL,
  proxy: URL | undefined,
  init: BunFetchRequestInit,
): Promise<Response> {
  const request = new AbortController();
  const probe = new AbortController();
  const timer = setTimeout(async () => {
    if (!(await isSilent(proxy ?? url, probe.signal))) return;
    request.abort(unreachable(url, proxy, 'it does not answer'));
  }, PROBE_AFTER_MS);
  try {
    return await fetch(url, {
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

async function loadAuthorities(caFile: string | undefined): Promise<string[]> {
  const { getCACertificates } = await import('node:tls');
  const known = [...getCACertificates(), ...getCACertificates('system')];
  if (!caFile) return known;
  return [...known, ...(await readPem(caFile, 'CERTIFICATE'))];
}

async function loadIdentity(
  certFile: string,
  keyFile = certFile,
): Promise<{ cert: string; key: string }> {
  return {
    cert: (await readPem(certFile, 'CERTIFICATE')).join('\n'),
    key: (await readPem(keyFile, 'PRIVATE KEY')).join('\n'),
  };
}

async function readPem(path: string, kind: string): Promise<string[]> {
  const { readTextFile } = await import('./text.ts');
  const text = await readTextFile(path).catch(() => '');
  const label = `(?:RSA |EC )?${kind}`;
  const blocks = text.match(
    new RegExp(`-+BEGIN ${label}-+[^-]+-+END ${label}-+`, 'g'),
  );
  if (blocks) return blocks;
  const wanted =
    kind === 'CERTIFICATE' ? 'certificates' : 'with an unencrypted key';
  throw new NetworkError(
    'tls',
    `${path} is not a readable file of PEM ${wanted}.`,
  );
}

function explain(error: unknown, url: URL, proxy?: URL): NetworkError {
  const { code = '', message } = error as { code?: string; message: string };
  if (UNKNOWN_AUTHORITY.test(code)) {
    return new NetworkError(
      'untrusted',
      `The certificate of ${url.host} comes from an unknown authority (${code}). Add your company's CA to the system store, or name its PEM file in "caFile".`,
    );
  }
  if (/CERT|TLS|SSL|EPROTO/.test(code)) {
    return new NetworkError(
      'tls',
      `No secure connection to ${url.host} (${code}). Check the host name, the clock, that the server speaks https, and whether it wants a "certFile".`,
    );
  }
  if (proxy && /PROXY/.test(code)) {
    return new NetworkError(
      'proxy',
      `The proxy ${proxy.host} would not connect to ${url.host}. Check the credentials in HTTPS_PROXY, or list the host in NO_PROXY.`,
    );
  }
  if (/ECONNRESET|EPIPE|ConnectionClosed/.test(code)) {
    return new NetworkError('dropped', `${url.host} closed the connection.`);
  }
  if (/ENOTFOUND|EAI_/.test(code)) {
    return unreachable(url, proxy, 'the name is unknown');
  }
  // Without a code the request itself was bad, and the message may quote it.
  const cause = /refused/i.test(code) ? 'connection refused' : code;
  return unreachable(url, proxy, cause || message.replace(/['"].*/s, '…'));
}

function unreachable(
  url: URL,
  proxy: URL | undefined,
  cause: string,
): NetworkError {
  return new NetworkError(
    'unreachable',
    proxy
      ? `Cannot reach ${url.origin} through the proxy ${proxy.host}: ${cause}. Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY.`
      : `Cannot reach ${url.origin}: ${cause}. Check the address, and that the server is running.`,
  );
}

function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
}
