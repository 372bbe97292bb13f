import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import {
  fieldText,
  parseFrontMatter,
} from '../../src/platform/front-matter.ts';

test.each([
  ['---\ndescription: Use when: it fails\n---\nBody', 'Use when: it fails'],
  ['\uFEFF---\r\nDescription: a\r\n---  \r\nBody\r\n', 'a'],
  ['---\nhint: [a] [b]\ndescription: >\n  a\n  b\n---\nBody', 'a b'],
  ['---\n# note\ndescription: a: b\n  c\n---\nBody', 'a: b c'],
  ['Body', ''],
])('reads %j', (text, description) => {
  const { fields, body } = parseFrontMatter(text);
  expect([fieldText(fields.description), body]).toEqual([description, 'Body']);
});

test('a quoted value comes back as it was', () => {
  fc.assert(
    fc.property(fc.string(), (value) => {
      const text = `---\na: ${JSON.stringify(value)}\nb:\n- 1\n---\n`;
      expect(parseFrontMatter(text).fields).toEqual({ a: value, b: [1] });
    }),
    { seed: 1 },
  );
});
