import { expect, test } from 'bun:test';
import { truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import iconv from 'iconv-lite';
import { project } from './project.ts';

const read = (content, input, options) =>
  project({ f: content }, options).run('Read', { file_path: 'f', ...input });

test('numbers lines, and hides the BOM and CRs', async () => {
  expect(await read('\uFEFFa\r\n\r\nc')).toBe('1\ta\n2\t\n3\tc');
  expect(await read('')).toBe('[f is empty]');
});

test.each(['gbk', 'utf-16', 'utf-16be'])(
  'shows %s as text',
  async (encoding) => {
    expect(
      await read(iconv.encode('// 计算订单的总金额\nint a;\n', encoding)),
    ).toBe('1\t// 计算订单的总金额\n2\tint a;');
  },
);

test('offset and limit', async () => {
  expect(await read('a\nb\nc\n', { offset: 2, limit: 1 })).toBe(
    '2\tb\n[Showing lines 2-2 of 3. Read on with offset=3.]',
  );
  expect(await read('a\nb\nc\n', { offset: 2, limit: 2 })).toBe('2\tb\n3\tc');
  await expect(read('a\n', { offset: 2 })).rejects.toThrow('has 1 line.');
});

test('following its notes gives every line once, within the limit', async () => {
  const lines = Array.from({ length: 500 }, (_, n) => `第 ${n} line`);
  const { run } = project({ f: lines.join('\n') }, { resultLimit: 1000 });
  const seen = [];
  for (let offset = 1; offset; ) {
    const page = await run('Read', { file_path: 'f', offset });
    expect(page.length).toBeLessThanOrEqual(1000);
    seen.push(...[...page.matchAll(/^\d+\t(.*)/gm)].map((match) => match[1]));
    offset = Number(/offset=(\d+)/.exec(page)?.[1]);
  }
  expect(seen).toEqual(lines);
});

test('cuts a line of many megabytes between characters', async () => {
  expect(await read(`a${'😀'.repeat(1_000_000)}\nb`)).toBe(
    `1\ta${'😀'.repeat(999)}… [line cut]\n2\tb`,
  );
});

test('a huge file can be read but not edited', async () => {
  const { dir, run, edit } = project({ f: 'line\n'.repeat(300_000) });
  truncateSync(join(dir, 'f'), 200 * 2 ** 20);
  expect(await run('Read', { file_path: 'f', limit: 1 })).toBe(
    '1\tline\n[Showing lines 1-1. Read on with offset=2.]',
  );
  await expect(edit('line', 'x')).rejects.toThrow('over 128 MiB');
});

test('lists a folder, and suggests near names', async () => {
  const { dir, run } = project({ 'src/parser.ts': '', 'a.md': '' });
  expect(await run('Read', { file_path: '.' })).toBe('a.md\nsrc/');
  for (const file_path of [
    'src/Parser.js',
    'src/parsr.ts',
    `${basename(dir)}/src/parser.ts`,
  ]) {
    await expect(run('Read', { file_path })).rejects.toThrow(
      `Did you mean ${join(dir, 'src/parser.ts')}?`,
    );
  }
});

test('refuses a binary file', async () => {
  await expect(
    read(Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex')),
  ).rejects.toThrow('binary');
});

test.skipIf(!Bun.which('mkfifo'))(
  'no tool hangs on a FIFO (needs mkfifo)',
  async () => {
    const { dir, run, edit } = project({ a: 'x' });
    Bun.spawnSync(['mkfifo', join(dir, 'f'), join(dir, '.pipe')]);
    await expect(run('Read', { file_path: 'f' })).rejects.toThrow('pipe');
    await expect(run('Write', { file_path: 'f', content: '' })).rejects.toThrow(
      'pipe',
    );
    await expect(edit('a', 'b')).rejects.toThrow('pipe');
    await expect(run('Grep', { pattern: 'x', path: 'f' })).rejects.toThrow(
      'pipe',
    );
    expect(await run('Grep', { pattern: 'x' })).toBe('a:1:x');
  },
);
