import { expect, test } from 'bun:test';
import { machine } from '../support/minicode.ts';

test('the compiled folder splits a Chinese question into words', async () => {
  const { run } = machine({
    files: { 'docs/a.md': '数据库连接池的配置', 'docs/b.md': '这是什么东西' },
  });
  await run(['kb', 'add', 'docs']);
  // Only a segmenter's dictionary shows that 什么 is a word, and a stop word.
  const { stdout } = await run(['kb', 'search', '连接是什么', '--json']);
  expect(JSON.parse(stdout).map(({ text }) => text)).toEqual([
    '数据库连接池的配置',
  ]);
});
