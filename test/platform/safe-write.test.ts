import { expect, test } from 'bun:test';
import {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { writeFileSafely } from '../../src/platform/safe-write.ts';
import { tempDir } from '../support/temp.ts';

const posix = test.skipIf(process.platform === 'win32');
const read = (...path) => readFileSync(join(...path), 'utf8');

test('makes folders and leaves no temporary file', async () => {
  const dir = tempDir();
  const name = 'n'.repeat(250);
  await writeFileSafely(join(dir, 'a/b', name), 'one');
  await writeFileSafely(join(dir, 'a/b', name), 'two');
  expect(read(dir, 'a/b', name)).toBe('two');
  expect(readdirSync(join(dir, 'a/b'))).toEqual([name]);
});

posix('a reader only ever sees a whole version', async () => {
  const versions = ['a', 'b', 'c'].map((letter) => letter.repeat(2_000_000));
  const dir = tempDir({ f: versions[0] });
  let done = false;
  const writes = Promise.all(
    versions.map((text) => writeFileSafely(join(dir, 'f'), text)),
  ).finally(() => {
    done = true;
  });
  while (!done) {
    expect(versions.includes(read(dir, 'f'))).toBe(true);
    await Bun.sleep(0);
  }
  await writes;
});

posix('keeps symlinks, dangling ones too, and the mode', async () => {
  const dir = tempDir({ real: 'old' });
  chmodSync(join(dir, 'real'), 0o775);
  symlinkSync('real', join(dir, 'link'));
  symlinkSync('missing', join(dir, 'dangling'));
  await writeFileSafely(join(dir, 'link'), 'new');
  await writeFileSafely(join(dir, 'dangling'), 'made');
  expect([read(dir, 'real'), read(dir, 'missing')]).toEqual(['new', 'made']);
  expect(lstatSync(join(dir, 'link')).isSymbolicLink()).toBe(true);
  expect(statSync(join(dir, 'real')).mode & 0o777).toBe(0o775);
});

test('keeps hard links', async () => {
  const dir = tempDir({ a: 'a longer text' });
  linkSync(join(dir, 'a'), join(dir, 'b'));
  await writeFileSafely(join(dir, 'a'), 'short');
  expect(read(dir, 'b')).toBe('short');
});

posix('applies a given mode', async () => {
  const dir = tempDir({ old: '' });
  for (const name of ['old', 'new']) {
    await writeFileSafely(join(dir, name), 'key', { mode: 0o600 });
    expect(statSync(join(dir, name)).mode & 0o777).toBe(0o600);
  }
});

test.skipIf(process.getuid?.() !== 0)(
  'keeps the owner (needs root)',
  async () => {
    const path = join(tempDir({ a: 'old' }), 'a');
    chownSync(path, 1234, 4321);
    await writeFileSafely(path, 'new');
    expect(statSync(path)).toMatchObject({ uid: 1234, gid: 4321 });
  },
);

test("a save clears old temporary files, and not those of another machine's save", async () => {
  const { pid } = Bun.spawnSync([process.execPath, '--version']);
  const kept = [`.minicode-${pid}-b2.tmp`, `.mine-${pid}-a1.tmp`];
  const names = [...kept, `.minicode-${pid}-a1.tmp`];
  const dir = tempDir(Object.fromEntries(names.map((name) => [name, ''])));
  for (const name of names.slice(1)) utimesSync(join(dir, name), 9, 9);
  await writeFileSafely(join(dir, 'a'), 'new');
  expect(readdirSync(dir).sort()).toEqual([...kept, 'a'].sort());
});

test('refuses a folder', async () => {
  await expect(writeFileSafely(tempDir(), 'x')).rejects.toThrow(
    'not a regular file',
  );
});
