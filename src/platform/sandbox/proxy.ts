/** The HTTP proxy through which sandboxed commands reach allowed hosts. */
import { isIP, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Opening } from '../../protocol/access.ts';
import { messageOf } from '../errors.ts';
import { bareHost, isLoopback, portOf } from '../http/address.ts';
import { loadAuthorities } from '../http/certificates.ts';
import { proxyFor } from '../http/proxy.ts';
import type { SandboxOptions } from './index.ts';
import { canonicalHost, inBlocks, matchesHostPattern } from './openings.ts';
import { dial, dialAny, readHead, splice } from './sockets.ts';

const PRIVATE_BLOCKS = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8
  169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 224.0.0.0/3 ::/96
  64:ff9b:1::/48 fc00::/7 fe80::/9 ff00::/8`.split(/\s+/);
const HOP_HEADER = /^(host|connection|keep-alive|proxy-[\w-]+):/i;

/** What the proxy needs to know of a session. */
export interface ProxyRules {
  options: Pick<SandboxOptions, 'commandEnv' | 'caFile'>;
  allowedHosts(): string[];
  /** Whether a deny rule or the policy is against it, which no opening lifts. */
  forbids(host: string, port: number): boolean;
  /** Asks for an opening that is missing. `via` is the name that led to it. */
  request(opening: Opening, via?: string): Promise<boolean>;
  /** Rejects with `Refused` unless the port is allowed, or a command's own. */
  dialPort(port: number, via?: string): Promise<Socket>;
}

export class Refused extends Error {}

/** Serves one request, or one tunnel. */
export async function serveProxy(
  client: Socket,
  rules: ProxyRules,
): Promise<void> {
  const [first = '', ...headers] = (await readHead(client, '\r\n\r\n')).split(
    '\r\n',
  );
  const [method = '', target = '', version] = first.split(' ');
  const isTunnel = method === 'CONNECT';
  const url = URL.parse(isTunnel ? `https://${target}` : target);
  const answer = (status: string, text: string): void => {
    const body = `${text}\n`;
    const length = `Content-Length: ${Buffer.byteLength(body)}`;
    client
      .resume()
      .end(
        `HTTP/1.1 ${status}\r\n${length}\r\nConnection: close\r\n\r\n${body}`,
      );
  };
  if (
    !url ||
    (!isTunnel && url.protocol !== 'http:') ||
    /[\r\n]/.test(first + headers.join())
  )
    return answer(
      '400 Bad Request',
      'This is a proxy for http:// and CONNECT.',
    );
  try {
    const { socket, upstream } = await connectTo(url, rules);
    const authorization = upstream ? proxyAuthorization(upstream) : [];
    const send = (...lines: string[]): void =>
      void socket.write(
        [...lines, ...authorization, '', ''].join('\r\n'),
        'latin1',
      );
    if (isTunnel) {
      const authority = `${url.hostname}:${portOf(url)}`;
      if (upstream)
        await openTunnel(socket, () =>
          send(`CONNECT ${authority} HTTP/1.1`, `Host: ${authority}`),
        );
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      return splice(client, socket);
    }
    const length = bodyLength(headers);
    if (upstream && length === undefined) {
      socket.destroy();
      return answer('411 Length Required', 'Send one Content-Length.');
    }
    const path = (upstream ? url.origin : '') + url.pathname + url.search;
    const kept = headers.filter((line) => !HOP_HEADER.test(line));
    send(
      `${method} ${path} ${version}`,
      `Host: ${url.host}`,
      ...kept,
      'Connection: close',
    );
    if (upstream) passOneRequest(client, socket, length ?? 0);
    else splice(client, socket);
  } catch (error) {
    if (error instanceof Refused)
      return answer(
        `403 Blocked by the sandbox: ${url.host}`,
        `minicode's sandbox does not allow ${error.message}.`,
      );
    answer('502 Bad Gateway', `Cannot reach ${url.host}: ${messageOf(error)}`);
  }
}

/** Connects to the very address that was judged, so a second look-up cannot lead elsewhere. */
async function connectTo(
  url: URL,
  rules: ProxyRules,
): Promise<{ socket: Socket; upstream?: URL }> {
  const host = canonicalHost(url.hostname);
  const port = portOf(url);
  if (isLoopback(url)) return { socket: await rules.dialPort(port) };
  if (rules.forbids(host, port)) throw new Refused(host);
  const name = bareHost(url);
  // Even a look-up carries data out, so the name is judged first.
  const named = isIP(name)
    ? allowsAddress(rules.allowedHosts(), name, port)
    : rules.allowedHosts().some((one) => matchesHostPattern(one, host, port));
  if (!named && !(await rules.request({ type: 'host', value: host })))
    throw new Refused(host);

  const upstream = await proxyFor(url, rules.options.commandEnv);
  const addresses = isIP(name)
    ? [name]
    : await lookUp(name, upstream !== undefined);
  const [only] = addresses;
  if (
    only &&
    addresses.every((one) => inBlocks(['127.0.0.0/8', '::1/128'], one))
  )
    return { socket: await rules.dialPort(port, host) };
  const open = addresses.filter((one) =>
    allowsAddress(rules.allowedHosts(), one, port, true),
  );
  // The user's proxy looks the name up again, and may pick any of its addresses.
  const needed = upstream
    ? addresses
    : open.length > 0
      ? open
      : addresses.slice(0, 1);
  for (const address of needed.filter((one) => !open.includes(one))) {
    const value = isIP(address) === 6 ? `[${address}]` : address;
    if (!(await rules.request({ type: 'host', value }, host)))
      throw new Refused(
        `${host}, which leads to the private address ${address}`,
      );
  }
  if (!upstream) return { socket: await dialAny(needed, port) };
  return { socket: await dialProxy(upstream, rules.options.caFile), upstream };
}

/** Behind a proxy, outside names often do not resolve. */
async function lookUp(name: string, mayFail: boolean): Promise<string[]> {
  try {
    const found = await Bun.dns.lookup(name, { backend: 'libc' });
    return [
      ...new Set(
        found.sort((a, b) => a.family - b.family).map(({ address }) => address),
      ),
    ];
  } catch (error) {
    if (mayFail) return [];
    throw error;
  }
}

/** A private address must be given as itself or by its block. `*` covers only public ones. */
export function allowsAddress(
  patterns: readonly string[],
  address: string,
  port: number,
  hasAllowedName = false,
): boolean {
  const host = canonicalHost(isIP(address) === 6 ? `[${address}]` : address);
  const own = Object.values(networkInterfaces()).flatMap((all = []) =>
    all.map((one) => `${one.address}/${one.family === 'IPv4' ? 32 : 128}`),
  );
  const isPublic = !inBlocks([...PRIVATE_BLOCKS, ...own], address);
  return (
    (isPublic && hasAllowedName) ||
    inBlocks(
      patterns.filter((one) => one.includes('/')),
      address,
    ) ||
    patterns.some(
      (one) =>
        (isPublic || !one.startsWith('*')) &&
        matchesHostPattern(one, host, port),
    )
  );
}

async function dialProxy(
  proxy: URL,
  caFile: string | undefined,
): Promise<Socket> {
  const address = { host: bareHost(proxy), port: portOf(proxy) };
  if (proxy.protocol === 'http:') return dial(address);
  const { connect } = await import('node:tls');
  const ca = await loadAuthorities(caFile);
  return new Promise((resolve, reject) => {
    const socket = connect({ ...address, ca }, () => resolve(socket));
    socket.on('error', reject);
  });
}

function proxyAuthorization({ username, password }: URL): string[] {
  if (!username) return [];
  const pair = Buffer.from(decodeURIComponent(`${username}:${password}`));
  return [`Proxy-Authorization: Basic ${pair.toBase64()}`];
}

/** After a refusal the connection is dropped, or the client could ask the user's proxy for any host. */
async function openTunnel(
  socket: Socket,
  sendRequest: () => void,
): Promise<void> {
  sendRequest();
  const [status = ''] = (await readHead(socket, '\r\n\r\n')).split('\r\n');
  if (/^HTTP\/1\.\d 2/.test(status)) return;
  socket.destroy();
  throw new Error(`your proxy answered ${status}`);
}

/** Undefined unless the body's end is beyond doubt. */
function bodyLength(headers: readonly string[]): number | undefined {
  const framing = headers.filter((line) =>
    /^\s*(content-length|transfer-encoding)\b/i.test(line),
  );
  if (framing.length === 0) return 0;
  const length = /^content-length: *(\d+)$/i.exec(framing.join())?.[1];
  return length === undefined ? undefined : Number(length);
}

/** A second request on the connection would reach the user's proxy unjudged. */
function passOneRequest(client: Socket, proxy: Socket, length: number): void {
  let left = length;
  client.on('data', (chunk: Buffer) => {
    const part = chunk.subarray(0, left);
    left -= part.length;
    if (part.length > 0 && !proxy.write(part)) client.pause();
  });
  proxy
    .on('drain', () => client.resume())
    .on('close', () => client.destroySoon());
  client.on('close', () => proxy.destroy()).resume();
  proxy.pipe(client);
}
