import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { finished, greenFolder } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

const HOSTS = `127.0.0.1 localhost rebound.test
203.0.113.5 public.test a.wild.test other.test
10.1.2.3 mirror.test
`;
const SET_UP = `ip link set lo up
ip route add local 203.0.113.5 dev lo
ip route add local 10.1.2.3 dev lo
mount --bind "$1" /etc/hosts
exec "$2" test "$3"`;

test('hosts, in a network of its own', async () => {
  const hosts = join(tempDir({ hosts: HOSTS }), 'hosts');
  const cases = join(import.meta.dir, 'sandbox/hosts.ts');
  const argv = [
    'unshare',
    '--net',
    '--mount',
    'sh',
    '-ec',
    SET_UP,
    'sh',
    hosts,
    process.execPath,
    cases,
  ];
  const env = { ...process.env, MINICODE_TEST_FOLDER: greenFolder() };
  const { code, stderr } = await finished(
    Bun.spawn(argv, { env, stderr: 'pipe' }),
  );
  if (code !== 0) throw new Error(stderr);
  expect(stderr).toMatch(/ [1-9]\d* pass\n 0 fail/);
});
