import type { Environment } from '../host.ts';
import { bareHost, isLoopback, portOf } from './address.ts';
import { NetworkError } from './errors.ts';

export async function proxyFor(
  url: URL,
  env: Environment,
): Promise<URL | undefined> {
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
