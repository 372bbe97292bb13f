import { expect, test } from 'bun:test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../scripts/root.ts';
import { createTranslator } from '../src/protocol/language.ts';

const SRC = join(ROOT, 'src');
const PHRASE_FILE = /(^|[\\/])zh(-\w+)?\.ts$/;
const TRANSLATED_LITERAL = /\bt\(\s*(['"`])((?:(?!\1).)+)\1,?\s*\)/g;
const COMMAND = /description:\s*(['"])(.+)\1,\s*chinese:\s*'(.+)'/g;

/** Phrases that the source puts together, with the pieces that it has. */
const COMPOSED = {
  'This folder is shared and {0} does not exist, so nothing of this run is kept.':
    ['This folder is shared and', ', so nothing of this run is kept.'],
  'This folder is shared and {0} does not exist, so nothing can be saved.': [
    'This folder is shared and',
    ', so nothing can be saved.',
  ],
  '{0} is not a readable file of PEM certificates.': [
    'is not a readable file of PEM',
    "'certificates'",
  ],
  '{0} is not a readable file of PEM with an unencrypted key.': [
    'is not a readable file of PEM',
    'with an unencrypted key',
  ],
  'in progress': ["t(status.replace('_', ' '))"],
};

const files = [...new Bun.Glob('**/*.{ts,tsx}').scanSync(SRC)];
const source = files
  .filter((file) => !PHRASE_FILE.test(file))
  .map((file) => readFileSync(join(SRC, file), 'utf8'))
  .join('\n')
  .replace(/\\(['"`])/g, '$1');
const phrases = {};
for (const file of files.filter((one) => PHRASE_FILE.test(one)))
  Object.assign(phrases, ...Object.values(await import(join(SRC, file))));

test('the English of every phrase is in the source', () => {
  const piecesOf = (english) =>
    COMPOSED[english] ??
    english
      .split(/\{\d\}/)
      .map((piece) => piece.replace(/^[\s(-]+|[\s):]+$/g, ''));
  const orphans = Object.keys(phrases).filter((english) =>
    piecesOf(english).some((piece) => !source.includes(piece)),
  );
  expect(orphans).toEqual([]);
  expect(Object.keys(COMPOSED).filter((one) => !phrases[one])).toEqual([]);
});

test('every literal that is translated has a phrase', () => {
  const commands = [...source.matchAll(COMMAND)].map((match) => match.slice(2));
  const t = createTranslator(phrases, Object.fromEntries(commands));
  const literals = [...source.matchAll(TRANSLATED_LITERAL)].map((match) =>
    match[2].replace(/\$\{[^}]*\}/g, '7%'),
  );
  expect(literals.length).toBeGreaterThan(100);
  expect(literals.filter((english) => t(english) === english)).toEqual([]);
});

test('a translation keeps every part that varies', () => {
  const slots = (text) => [...new Set(text.match(/\{\d\}/g))].sort().join();
  const lossy = Object.entries(phrases).filter(
    ([english, chinese]) => slots(english) !== slots(chinese),
  );
  expect(lossy).toEqual([]);
});
