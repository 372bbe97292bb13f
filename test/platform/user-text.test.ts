import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { decodeText } from '../../src/platform/text.ts';
import { decodeUserText } from '../../src/platform/user-text.ts';

const LINES = [
  'Use tabs.\n',
  'Größe prüfen, bitte\n',
  'Привет, это правила проекта\n',
  '请用中文回答。\n',
  '日本語のコメントです\n',
];

test('a NUL anywhere in UTF-8 is refused with its line', async () => {
  const lines = fc.array(fc.constantFrom(...LINES), {
    minLength: 1,
    maxLength: 3,
  });
  await fc.assert(
    fc.asyncProperty(lines, fc.nat(), fc.nat(3), async (some, place, more) => {
      const text = some.join('');
      const at = place % (text.length + 1);
      const damaged =
        text.slice(0, at) + '\0'.repeat(1 + more) + text.slice(at);
      expect((await decodeText(Buffer.from(damaged))).text).toBe(damaged);
      await expect(decodeUserText(Buffer.from(damaged))).rejects.toThrow(
        `line ${text.slice(0, at).split('\n').length} has a NUL byte`,
      );
    }),
    { seed: 11, numRuns: 200 },
  );
});

test.each(['# Rules\n', 'dist\n', ...LINES])(
  "%j, after PowerShell's >> has added UTF-16, is refused",
  async (start) => {
    const added = Buffer.from('Run the tests first.\r\n'.repeat(3), 'utf16le');
    await expect(
      decodeUserText(Buffer.concat([Buffer.from(start), added])),
    ).rejects.toThrow('line 2 has a NUL byte');
  },
);

test.each(LINES)('%j in UTF-16 is read, with a BOM or none', async (text) => {
  for (const encoding of ['utf-16le', 'utf-16be'])
    for (const addBOM of [true, false])
      expect(
        await decodeUserText(iconv.encode(text, encoding, { addBOM })),
      ).toBe(text);
});
