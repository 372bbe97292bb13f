import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import {
  chunkText,
  MAX_CHUNK_BYTES,
} from '../../../src/services/knowledge/chunk.ts';

const squeezed = (text) => text.replace(/\s/g, '');
const words = (count) => 'boundary '.repeat(count).trim();

test('no text is lost, each passage fits, and its line is right', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      '\n',
      '\n\n',
      '\r\n',
      '\r',
      '# ',
      '## A',
      '```',
      '---',
      '===',
      '| a |',
      '  ',
      'a: b',
    ),
    fc.string({ unit: 'grapheme' }),
    fc
      .tuple(
        fc.constantFrom('word ', '汉', '😀', 'row\n', 'x', ' '),
        fc.nat(3500),
      )
      .map(([unit, count]) => unit.repeat(count)),
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 30 }),
      fc.constantFrom('markdown', 'plain'),
      (pieces, syntax) => {
        const text = pieces.join('').replace(/\r\n?/g, '\n');
        let end = 0;
        for (const passage of chunkText(pieces.join(''), syntax)) {
          const body = passage.text.trimStart();
          const start = text.indexOf(body, end);
          expect(start).toBeGreaterThanOrEqual(0);
          expect(squeezed(text.slice(end, start))).toBe('');
          expect(passage.line).toBe(text.slice(0, start).split('\n').length);
          expect(passage.text.isWellFormed()).toBe(true);
          expect(Buffer.byteLength(passage.text)).toBeLessThanOrEqual(
            MAX_CHUNK_BYTES,
          );
          end = start + body.length;
        }
        expect(squeezed(text.slice(end))).toBe('');
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test('an abstract stays one passage', () => {
  expect(
    chunkText(`# Flow\n\n${words(150)}\n\n${words(150)}\n`, 'markdown'),
  ).toHaveLength(1);
});

test('headings nest, and neither a fence nor front matter holds one', () => {
  const text =
    '---\ntitle: x\n---\n# A\n## B\n```sh\n\n# comment\n```\nC#\n--\ntext\n# D #\nmore';
  expect(
    chunkText(text, 'markdown').map(({ line, headings }) => [line, headings]),
  ).toEqual([
    [1, []],
    [4, ['A', 'B']],
    [10, ['A', 'C#']],
    [13, ['D']],
  ]);
});

test('fences, table rows and functions stay whole', () => {
  const fence = `\`\`\`\n${words(100)}\n\n${words(100)}\n\`\`\``;
  expect(chunkText(`${words(200)}\n\n${fence}\n`, 'markdown')[1].text).toBe(
    fence,
  );
  const row = `| ${words(9)} |`;
  const rows = chunkText(`${row}\n`.repeat(99), 'markdown').flatMap(
    ({ text }) => text.split('\n'),
  );
  expect(rows).toEqual(Array(99).fill(row));
  const code = `def f():\n  # ${words(70)}\n\n  ${words(130)}`;
  expect(
    chunkText(`${code}\n\n${code}\n`, 'plain').map(({ text }) => text),
  ).toEqual([code, code]);
});
