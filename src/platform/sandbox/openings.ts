import type { Opening } from '../../protocol/access.ts';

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
  const word = /^[\w./:-]+$/.test(value)
    ? value
    : `'${value.replaceAll("'", "'\\''")}'`;
  return `${OPENING_FLAGS[type]} ${word}`;
}
