import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { freePort } from '../../src/platform/free-port.ts';
import { helperArgv } from '../../src/platform/sandbox/backends.ts';
import { MacPorts } from '../../src/platform/sandbox/mac-ports.ts';
import { seatbeltProfile } from '../../src/platform/sandbox/seatbelt.ts';
import { tempDir } from '../support/temp.ts';

const TEMP = '/private/var/folders/ab/cd/T';
const rules = [
  { path: '/Users/me', access: 'hidden' },
  { path: '/private/tmp', access: 'write' },
  { path: '/Users/me/a "b"', access: 'write' },
  { path: TEMP, access: 'hidden' },
  { path: '/Users/me/a "b"/stick/data', access: 'hidden' },
];
const linesOf = (plan, ports = []) =>
  seatbeltProfile({ rules, ...plan }, ports).split('\n');

test('sockets work in the project, and not in the shared temp folder', () => {
  const sockets = linesOf({}).filter((line) => /allow network/.test(line));
  expect(sockets).toEqual([
    String.raw`(allow network-bind (local unix-socket (subpath "/Users/me/a \"b\"")))`,
    String.raw`(allow network-outbound (remote unix-socket (subpath "/Users/me/a \"b\"")))`,
  ]);
});

test("mktemp's names stay open in the closed temp folder", () => {
  const lines = linesOf({});
  const closed = lines.findIndex((line) => line.includes(TEMP));
  expect(lines[closed]).toStartWith('(deny file-read-data');
  expect(
    lines.findLastIndex((line) => line.includes('/T/tmp')),
  ).toBeGreaterThan(closed);
});

test('a folder above a hidden one cannot be moved', () => {
  expect(linesOf({})).toContain(
    String.raw`(deny file-write-unlink (literal "/Users/me/a \"b\"/stick"))`,
  );
});

test('servers are allowed only together with closing the ports in use', () => {
  const tcp = (plan) =>
    linesOf({ proxyPort: 9, ...plan }, [5432]).filter((line) =>
      line.includes('localhost'),
    );
  const allowed = [9, 5432].map(
    (port) => `(allow network-outbound (remote ip "localhost:${port}"))`,
  );
  expect(tcp({})).toEqual(allowed);
  const loopback = { closed: [5432, 6379], reserved: [11434], canary: 7 };
  expect(tcp({ loopback }).slice(2)).toEqual([
    '(deny network-bind (local tcp "localhost:11434"))',
    ...[6379, 11434, 7].map(
      (port) => `(deny network-outbound (remote tcp "localhost:${port}"))`,
    ),
    ...allowed,
  ]);
});

/** Answers in the formats of macOS's programs. The port that MacPorts holds is found through Linux's table. */
const mac = (isHonest) => async (argv) => {
  if (argv[0] === '/bin/ps')
    return argv.at(-1) === '2' ? 'node TMPDIR=/own' : 'node TMPDIR=/other';
  if (argv[0] === '/usr/sbin/lsof')
    return 'p1\nf5\nn*:3000\np2\nf5\nn[::1]:3000\nf6\nn127.0.0.1:4000\n';
  const table = await Bun.file('/proc/net/tcp').text();
  const real = [...table.matchAll(/:(\w{4}) 0{8}:0000 0A/g)].map(([, port]) =>
    Number.parseInt(port, 16),
  );
  return [22, 3000, 4000, ...(isHonest ? real : [])]
    .map((port) => `tcp46      0      0  *.${port}    *.*    LISTEN`)
    .join('\n');
};

test("a port is the sandbox's own only if all its listeners are", async () => {
  const ports = await new MacPorts('TMPDIR=/own', mac(true)).inUseOutside();
  expect(ports).toEqual(expect.arrayContaining([22, 3000]));
  expect(ports).not.toContain(4000);
});

test('a list of ports that misses a known one is not used', async () => {
  expect(await new MacPorts('x', mac(false)).inUseOutside()).toBeUndefined();
});

test.each([
  ['a shell fails in it', () => ({ temp: '/nowhere' })],
  ['it does not stop writes', () => ({ control: tempDir() })],
  ['it does not close ports', () => ({ loopback: { canary: freePort() } })],
  ['"ready"', () => ({})],
])('the start-up probe says: %s', (said, more) => {
  const temp = tempDir();
  const plan = { rules: [], temp, control: join(temp, 'none'), ...more() };
  const { stdout, stderr } = Bun.spawnSync(helperArgv('probe-and-serve', plan));
  expect(`${stdout}${stderr}`).toContain(said);
  expect(stdout.includes('ready')).toBe(said === '"ready"');
});
