import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

const LONG = Array.from({ length: 800 }, (_, n) => `word${n}`).join(' ');
const BEFORE = `Title\n${LONG}\n`;

test.each([
  ['as Read showed it', (shown) => shown, false],
  ['without the mark', (shown) => shown.replace(/….*/, ''), false],
  ['whole', () => LONG, true],
  ['replaced', () => 'Other words.', true],
])('Write with a long line %s', async (_, rewrite, isSaved) => {
  let content = '';
  await using box = await agent({
    flags: { permissions: { mode: 'full' } },
    files: { 'a.md': BEFORE },
    script({ lastResult }, index) {
      if (index === 0) return call('Read', { file_path: 'a.md' });
      if (index > 1) return 'Done.';
      content = `New title\n${rewrite(/^2\t(.*)/m.exec(lastResult)[1])}\n`;
      return call('Write', { file_path: 'a.md', content });
    },
  });
  await box.session.run('go');
  expect(await box.read('a.md')).toBe(isSaved ? content : BEFORE);
});
