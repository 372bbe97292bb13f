import { expect, test } from 'bun:test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { call, machine } from '../support/minicode.ts';

const FULL = ['--permission-mode', 'full'];
const edit = (old_string, new_string) => ({
  name: 'Edit',
  input: { file_path: 'a.c', old_string, new_string },
});

test('a GBK file is found, read and edited, and stays GBK', async () => {
  const gbk = (text) => iconv.encode(text, 'gbk');
  using user = machine({
    files: {
      'a.c': gbk('// 计算所有订单的总金额\r\nint a;\r\n'),
      '.gitignore': 'out/',
      'out/made.c': '',
    },
    script: [
      call('Glob', { pattern: '**/*.c' }),
      call('Grep', { pattern: '订单' }),
      call('Read', { file_path: 'a.c' }),
      { calls: [edit('int a;', '// 新增\nint a;')] },
      'done',
    ],
  });
  expect((await user.prompt('go', FULL)).json.ok).toBe(true);
  const results = user.server.requests
    .slice(1, 4)
    .map(({ body }) => body.messages.at(-1).content);
  expect(results).toEqual([
    'a.c',
    'a.c:1:// 计算所有订单的总金额',
    '1\t// 计算所有订单的总金额\n2\tint a;',
  ]);
  expect(readFileSync(join(user.cwd, 'a.c'))).toEqual(
    gbk('// 计算所有订单的总金额\r\n// 新增\r\nint a;\r\n'),
  );
});

test('two edits of one file in one reply both apply', async () => {
  using user = machine({
    files: { 'a.c': 'one\ntwo\n' },
    script: [{ calls: [edit('one', '1'), edit('two', '2')] }, 'done'],
  });
  await user.prompt('go', FULL);
  expect(await user.read('a.c')).toBe('1\n2\n');
});
