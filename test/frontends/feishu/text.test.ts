import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { inert, split } from '../../../src/frontends/server/feishu/text.ts';

test('parts are short, add up to the text, and keep characters whole', () => {
  const character = fc.constantFrom(
    'a',
    '\n',
    '字',
    '😀',
    '👩‍👩‍👧',
    '🇨🇳',
    'e\u0301',
  );
  const count = (text) => [...new Intl.Segmenter().segment(text)].length;
  fc.assert(
    fc.property(
      fc.array(character, { size: 'medium' }),
      fc.integer({ min: 8, max: 30 }),
      (all, limit) => {
        const parts = split(all.join(''), limit);
        expect(parts.join('')).toBe(all.join(''));
        expect(parts.every((part) => part.length <= limit)).toBe(true);
        expect(parts.reduce((sum, part) => sum + count(part), 0)).toBe(
          all.length,
        );
      },
    ),
    { seed: 1 },
  );
});

test('markup is broken up, and code is left alone', () => {
  expect(inert('<AT id=all> [a](https://b)')).toBe(
    '<\u200bAT id=all> [a]\u200b(https://b)',
  );
  const code = 'List<Item> a = b[0](c) < d; <div>';
  expect(inert(code)).toBe(code);
});
