import { expect, test } from 'bun:test';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { executable, machine } from '../support/minicode.ts';

const pair = (modulusLength) =>
  generateKeyPairSync('rsa', {
    modulusLength,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
const ESCROW = pair(2048);

async function team() {
  const user = machine({
    script: () => 'Hi.',
    files: {
      'policy.json': '{"deny": ["Bash"]}',
      'rules.md': '\uFEFFIndent with three spaces.\r\n',
      'escrow.pub': ESCROW.publicKey,
      'escrow.key': ESCROW.privateKey,
      'weak.pub': pair(1024).publicKey,
      'empty.md': '\n',
    },
  });
  await user.run(['pack', '--new-key', 'key']);
  const from = (name) => ({ executable: executable(join(user.cwd, name)) });
  return Object.assign(user, {
    in: (name, ...args) => user.run(args, from(name)),
    pack: (name, ...args) => user.run(['pack', name, '--sign', 'key', ...args]),
  });
}

test('a signed folder starts only with the settings that were signed, after an update too', async () => {
  using user = await team();
  await user.pack(
    'stick',
    '--policy',
    'policy.json',
    '--instructions',
    'rules.md',
    '--escrow',
    'escrow.pub',
  );
  const start = () => user.in('stick', '-p', 'Hello.');
  const at = (name) => join(user.cwd, 'stick', name);
  const refusal = async (words) => {
    const { code, stderr } = await start();
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  };
  expect((await start()).code).toBe(0);
  expect(user.server.requests[0].raw).toContain('Indent with three spaces.');

  for (const name of [
    'policy.json',
    'AGENT.md',
    'escrow.pub',
    'manifest.json',
  ]) {
    const packed = readFileSync(at(name));
    writeFileSync(at(name), `${packed} `);
    await refusal(
      name === 'manifest.json' ? 'does not match' : `${name} was edited`,
    );
    writeFileSync(at(name), packed);
  }
  renameSync(at('manifest.sig'), at('aside'));
  await refusal('missing or damaged');
  renameSync(at('aside'), at('manifest.sig'));
  writeFileSync(at('Config.JSON'), '{}');
  await refusal('Config.JSON was added');
  expect((await user.in('stick', 'verify')).stdout).toContain(
    'added: Config.JSON',
  );
  expect((await user.in('stick', 'doctor')).stdout).toContain(
    'Config.JSON was added',
  );
  rmSync(at('Config.JSON'));

  await user.pack('plain');
  expect(
    (await user.in('stick', 'update', '--from', 'plain')).stdout,
  ).toContain('kept: AGENT.md');
  expect((await start()).code).toBe(0);
  rmSync(at('AGENT.md'));
  await refusal('AGENT.md was removed');
  expect(user.server.requests).toHaveLength(2);
});

test('an update takes no older revision and no other pack, unless it is forced', async () => {
  using user = await team();
  await user.pack('old', '--name', 'acme');
  expect(
    (await user.in('old', 'pack', 'stick', '--sign', 'key')).stderr,
  ).toContain('"acme", revision 2');
  await user.pack('other', '--name', 'rival', '--revision', '9');
  await user.pack('nameless');
  const update = (...args) => user.in('stick', 'update', '--from', ...args);
  for (const source of ['old', 'other', 'nameless']) {
    const { code, stderr } = await update(source);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining('this folder is "acme", revision 2'),
    ]);
  }
  expect((await update('old', '--force')).code).toBe(0);
  expect((await user.in('stick', 'verify')).stdout).toContain(
    'packed as "acme", revision 1',
  );
});

test('pack refuses what a team could not use', async () => {
  using user = await team();
  for (const [option, value, words] of [
    ['--escrow', 'escrow.key', 'holds a private key'],
    ['--escrow', 'weak.pub', '2048 bits or more'],
    ['--escrow', 'key.pub', 'not an RSA public key'],
    ['--instructions', 'empty.md', 'are empty'],
    ['--revision', '2', 'needs --name'],
    ['--revision', '1.5', 'whole number'],
    ['--name', 'a\nb', 'on one line'],
  ]) {
    const { code, stderr } = await user.pack('stick', option, value);
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  }
  expect(await user.exists('stick/manifest.json')).toBe(false);
});
