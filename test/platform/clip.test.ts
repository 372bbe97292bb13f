import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { head, printable, tail } from '../../src/platform/clip.ts';

test('cuts keep as many whole characters as fit', async () => {
  const character = fc.constantFrom(
    ...['a', '中', '😀', '👨‍👩‍👧', '🇨🇳', '👍🏽', 'e\u0301', '\r\n'],
  );
  await fc.assert(
    fc.property(fc.array(character), fc.nat(30), (parts, chars) => {
      const fits = (text) => text.length <= chars;
      const cuts = [...parts.keys(), parts.length];
      const starts = cuts.map((at) => parts.slice(0, at).join(''));
      const ends = cuts.map((at) => parts.slice(at).join(''));
      expect(head(parts.join(''), chars)).toBe(starts.findLast(fits));
      expect(tail(parts.join(''), chars)).toBe(ends.find(fits));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['\x1b[1;31mred\x1b[0m\tx\r\n', 'red\tx\n'],
  ['\x1b]0;title\x07a\x1b]8;;file:///x\x1b\\b', 'ab'],
  ['\x9b31ma\0\x07\x7f中😀', 'a中😀'],
  ['a\x1b]never closed\nb', 'a\nb'],
])('printable(%j)', (text, expected) => {
  expect(printable(text)).toBe(expected);
});
