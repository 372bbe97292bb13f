import type { Opening } from '../../protocol/access.ts';
import { bareHost, isLoopback, portOf } from '../http/address.ts';
import { typedWord } from '../quoting.ts';

export const HOST_HELP =
  'expected a host such as pypi.org, *.example.com, example.com:8443 or 10.0.0.0/8';

const HOST_PATTERN =
  /^(\*|(?:\*\.)?[\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/iu;
const BLOCK = /^(\d+(\.\d+){3}|[\da-f]*:[\da-f:]+)\/\d{1,3}$/i;

/** The option that grants each type of opening. */
export const OPENING_FLAGS: Readonly<Record<Opening['type'], string>> = {
  host: '--allow-host',
  port: '--allow-port',
  read: '--allow-read',
  write: '--allow-write',
  project: '--add-dir',
};

export function isHostPattern(text: string): boolean {
  return HOST_PATTERN.test(text) || BLOCK.test(text);
}

/** `host` is as a URL spells it. A pattern without a port covers every port. */
export function matchesHostPattern(
  pattern: string,
  host: string,
  port: number,
): boolean {
  const [, name, wanted] = HOST_PATTERN.exec(pattern) ?? [];
  if (!name || (wanted && Number(wanted) !== port)) return false;
  if (name === '*') return true;
  const domain = canonicalHost(name.replace(/^\*\./, ''));
  return name.startsWith('*.') ? host.endsWith(`.${domain}`) : host === domain;
}

/** Whether a pattern or a block covers the host of `url`. `localhost` stands for all of loopback's names. */
export function coversUrl(patterns: readonly string[], url: URL): boolean {
  const names = isLoopback(url)
    ? ['localhost', '127.0.0.1', '[::1]']
    : [canonicalHost(url.hostname)];
  return (
    patterns.some((one) =>
      names.some((name) => matchesHostPattern(one, name, portOf(url))),
    ) ||
    inBlocks(
      patterns.filter((one) => BLOCK.test(one)),
      bareHost(url),
    )
  );
}

export function inBlocks(blocks: readonly string[], address: string): boolean {
  if (blocks.length === 0) return false;
  const { BlockList, isIP }: typeof import('node:net') = require('node:net');
  const family = (one: string): 'ipv4' | 'ipv6' =>
    isIP(one) === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  for (const block of blocks) {
    const [base = '', bits] = block.split('/');
    if (isIP(base) && Number(bits) <= (isIP(base) === 4 ? 32 : 128))
      list.addSubnet(base, Number(bits), family(base));
  }
  return isIP(address) !== 0 && list.check(address, family(address));
}

export function canonicalHost(name: string): string {
  return (URL.parse(`http://${name}`)?.hostname ?? name).replace(/\.$/, '');
}

export function valuesOf(
  openings: readonly Opening[],
  type: Opening['type'],
): string[] {
  return openings.flatMap((one) => (one.type === type ? one.value : []));
}

/** The option as it is typed in a shell. */
export function flagFor({ type, value }: Opening): string {
  return `${OPENING_FLAGS[type]} ${typedWord(value)}`;
}
