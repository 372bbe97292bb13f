import { expect, test } from 'bun:test';
import iconv from 'iconv-lite';
import { writeFiles } from '../../support/temp.ts';
import { project } from './project.ts';

async function readProject(content) {
  const files = project({ f: content });
  await files.run('Read', { file_path: 'f' });
  return {
    ...files,
    write: (text) => files.run('Write', { file_path: 'f', content: text }),
  };
}

test('creates a file as given, and may replace it', async () => {
  const { run, text } = project();
  const { view } = await run('Write', { file_path: 'a/b', content: 'x\r\n' });
  expect(view).toEqual({
    kind: 'diff',
    path: 'a/b',
    patch: '@@ -0,0 +1,1 @@\n+x',
  });
  await run('Write', { file_path: 'a/b', content: 'y\n' });
  expect(text('a/b')).toBe('y\r\n');
});

test('refuses a file that was not read, even after an Edit', async () => {
  const { run, edit, text } = project({ f: 'ab' });
  await edit('a', 'c');
  await expect(run('Write', { file_path: 'f', content: '' })).rejects.toThrow(
    'Read it before',
  );
  expect(text()).toBe('cb');
});

test("refuses after the user's save, until it is read again", async () => {
  const { dir, run, edit, write, text } = await readProject('one');
  writeFiles(dir, { f: 'two' });
  await expect(write('x')).rejects.toThrow('has changed');
  await edit('t', 'T');
  await expect(write('x')).rejects.toThrow('has changed');
  await run('Read', { file_path: './f' });
  await edit('T', 't');
  await write('x');
  expect(text()).toBe('x');
});

test.each(['gbk', 'utf-16be', 'utf-8'])(
  'keeps %s, BOM and line ends',
  async (encoding) => {
    const encode = (text) => iconv.encode(text, encoding, { addBOM: true });
    const { write, bytes } = await readProject(
      encode('// 计算订单的总金额\r\n'),
    );
    await write('// 新的注释\nint a;\n');
    expect(bytes()).toEqual(encode('// 新的注释\r\nint a;\r\n'));
  },
);

test('lines that stay keep their own ends', async () => {
  const { write, text } = await readProject('a\r\nb\nc\r\nd\n');
  await write('new\nA\nb\nc\nD\n');
  expect(text()).toBe('new\r\nA\r\nb\nc\r\nD\n');
});
