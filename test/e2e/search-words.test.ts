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

test("a query's 48 rarest words count, and no more", async () => {
  const rare = Array.from({ length: 48 }, (_, at) => `q${'z'.repeat(at + 1)}a`);
  const { run } = machine({
    files: {
      'docs/a.md': rare.join(' '),
      'docs/b.md': 'walnut oil',
      'docs/c.md': 'walnut tree',
    },
  });
  await run(['kb', 'add', 'docs']);
  const hits = async (words) => {
    const query = ['walnut', ...words].join(' ');
    return JSON.parse((await run(['kb', 'search', query, '--json'])).stdout);
  };
  expect(await hits(rare.slice(1))).toHaveLength(3);
  expect(await hits(rare)).toHaveLength(1);
});
