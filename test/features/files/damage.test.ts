import { expect, test } from 'bun:test';
import { refuseDamage } from '../../../src/features/files/damage.ts';

const save = (comment) => () =>
  refuseDamage('a.js', 'a();\nb();\nc();\n', `d();\n${comment}\n`);

test.each([
  '// ...',
  '// ... existing code ...',
  '# ... resto del código ...',
  '/* rest of the file */',
  '// Other functions remain the same',
  '<!-- 其余内容不变 -->',
])('%s stands for lost code', (comment) => {
  expect(save(comment)).toThrow('Write that code out');
});

test.each([
  '// Other errors are handled here',
  '// Remaining bytes belong to the next file',
  '# ...and then retry',
  '// Loading...',
  '...rest,',
])('%s is an ordinary line', (comment) => {
  expect(save(comment)).not.toThrow();
});
