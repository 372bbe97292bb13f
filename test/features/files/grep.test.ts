import { expect, test } from 'bun:test';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { tempDir } from '../../support/temp.ts';
import { project } from './project.ts';

const FILES = {
  'a.ts': 'one\r\nTwo\r\nthree\r\n',
  'src/b.py': 'two\ntwo --x\n',
  'c.bin': '\0two',
};

test.each([
  [{ pattern: 'two' }, 'src/b.py:1:two\nsrc/b.py:2:two --x'],
  [{ pattern: 'two$', '-i': true }, 'a.ts:2:Two\nsrc/b.py:1:two'],
  [{ pattern: '--x' }, 'src/b.py:2:two --x'],
  [{ pattern: 'Two', '-C': 1 }, 'a.ts-1-one\na.ts:2:Two\na.ts-3-three'],
  [{ pattern: 'Two', '-A': 1 }, 'a.ts:2:Two\na.ts-3-three'],
  [{ pattern: 'one.*Two', multiline: true }, 'a.ts:1:one\na.ts:2:Two'],
  [{ pattern: 'two(?= )' }, 'src/b.py:2:two --x'],
  [{ pattern: 'wo', output_mode: 'count' }, 'a.ts:1\nsrc/b.py:2'],
  [{ pattern: 'wo', output_mode: 'count', glob: '*.{py,go}' }, 'src/b.py:2'],
  [{ pattern: 'wo', output_mode: 'count', glob: '!src' }, 'a.ts:1'],
  [{ pattern: 'wo', output_mode: 'files_with_matches', type: 'ts' }, 'a.ts'],
  [{ pattern: 'wo', path: 'c.bin' }, 'c.bin:1:[binary data]'],
  [{ pattern: 'none' }, 'No matches found.'],
])('%j', async (input, expected) => {
  expect(await project(FILES).run('Grep', input)).toBe(expected);
});

test('a bad call says how to fix it', async () => {
  const { run } = project(FILES);
  await expect(run('Grep', { pattern: 'f(' })).rejects.toThrow('escape (');
  await expect(run('Grep', { pattern: 'f', type: 'nope' })).rejects.toThrow(
    'Use glob',
  );
  await expect(run('Grep', { pattern: 'f', path: 'nope' })).rejects.toThrow(
    'does not exist',
  );
});

test('files that may not be read leave no trace, unless asked for', async () => {
  const { run } = project(
    { '.env': 'KEY=1' },
    { mayRead: (path) => !path.endsWith('.env') },
  );
  for (const output_mode of ['content', 'count', 'files_with_matches']) {
    expect(await run('Grep', { pattern: 'KEY', output_mode })).toBe(
      'No matches found.',
    );
  }
  expect(await run('Grep', { pattern: 'KEY', path: '.env' })).toBe(
    '.env:1:KEY=1',
  );
});

test('every encoding gives the same result', async () => {
  const line = 'int sum; // 计算所有订单的总金额';
  const names = ['gbk', 'utf-16', 'utf-8'];
  const { run } = project(
    Object.fromEntries(
      names.map((name) => [name, iconv.encode(`a\n${line}\n`, name)]),
    ),
  );
  for (const pattern of ['sum', '订单']) {
    expect(await run('Grep', { pattern })).toBe(
      names.map((name) => `${name}:2:${line}`).join('\n'),
    );
  }
});

test('following its notes gives every match once, within the limit', async () => {
  const names = Array.from({ length: 120 }, (_, n) => `f${100 + n}`);
  const { run } = project(
    Object.fromEntries(names.map((name) => [name, 'x\nx\n'])),
    { resultLimit: 1000 },
  );
  const seen = [];
  for (let offset = 0; !Number.isNaN(offset); ) {
    const page = await run('Grep', { pattern: 'x', offset });
    expect(page.length).toBeLessThanOrEqual(1000);
    seen.push(...page.match(/^f.*/gm));
    offset = Number(/offset=(\d+)/.exec(page)?.[1]);
  }
  expect(seen).toEqual(names.flatMap((name) => [`${name}:1:x`, `${name}:2:x`]));
});

test('long lines and floods are cut', async () => {
  const { run } = project({
    a: 'x'.repeat(1_000_000),
    b: 'x\n'.repeat(1_000_000),
  });
  const result = await run('Grep', { pattern: 'x', head_limit: 3 });
  expect(result.length).toBeLessThan(800);
  expect(result).toContain('b:2:x\n[There is more');
});

test("the user's ripgrep settings have no effect", async () => {
  const env = {
    RIPGREP_CONFIG_PATH: join(tempDir({ rc: '--ignore-case\n' }), 'rc'),
  };
  expect(await project({ a: 'X' }, { env }).run('Grep', { pattern: 'x' })).toBe(
    'No matches found.',
  );
});

test('past 10,000 files, pages keep their order and the rest are not judged', async () => {
  const many = Array.from({ length: 11_000 }, (_, at) => `b/${10_000 + at}`);
  const names = ['a/z', 'a-b/z', 'a.txt', ...many];
  let judged = 0;
  const { run } = project(
    Object.fromEntries(names.map((name) => [name, 'x'])),
    { mayRead: (path) => ++judged > 0 && !path.endsWith('10001') },
  );
  const page = (offset) => run('Grep', { pattern: 'x', head_limit: 2, offset });
  expect(await page(0)).toBe(
    'a/z:1:x\na-b/z:1:x\n[There is more; matches are in 10000 files or more. Narrow the search, or go on with offset=2.]',
  );
  expect(judged).toBeLessThan(names.length);
  expect(await page(2)).toStartWith('a.txt:1:x\nb/10000:1:x\n[');
  expect(await page(4)).toStartWith('b/10002:1:x\nb/10003:1:x\n[');
});
