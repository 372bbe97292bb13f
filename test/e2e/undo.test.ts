import { expect, test } from 'bun:test';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, machine, until } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const FULL = ['--permission-mode', 'full'];

test("undo keeps the user's edit until it is forced, and then saves it", async () => {
  using box = machine({
    files: { a: 'a', b: 'b' },
    script: [
      call('Bash', { command: 'rm a; echo x > b; mkdir d; echo x > d/c' }),
      'ok',
    ],
  });
  await box.prompt('go', FULL);
  writeFiles(box.cwd, { b: 'mine' });
  expect(await box.run(['undo'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('kept: b'),
  });
  expect(readdirSync(box.cwd).sort()).toEqual(['a', 'b']);
  expect(await box.read('b')).toBe('mine');
  const { backup } = JSON.parse(
    (await box.run(['undo', '--force', '--json'])).stdout,
  );
  expect(await box.read('b')).toBe('b');
  expect(readFileSync(join(backup, '0-b'), 'utf8')).toBe('mine');
  expect(await box.run(['undo'])).toMatchObject({
    code: 0,
    stdout: 'Nothing to undo.\n',
  });
}, 60_000);

test('a turn that was killed can be undone', async () => {
  using box = machine({
    files: { a: 'a' },
    script: [call('Bash', { command: 'rm a; echo x > b; sleep 2' }), 'ok'],
  });
  const child = box.spawn([...FULL, '-p', 'go']);
  await until(() => box.exists('b'));
  child.kill('SIGKILL');
  await child.exited;
  await Bun.sleep(700);
  writeFiles(box.cwd, { b: 'mine' });
  expect((await box.run(['undo'])).code).toBe(1);
  expect([await box.read('a'), await box.read('b')]).toEqual(['a', 'mine']);
}, 60_000);
