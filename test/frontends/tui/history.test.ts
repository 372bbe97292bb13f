import { expect, test } from 'bun:test';
import { InputHistory } from '../../../src/frontends/tui/input/history.ts';
import {
  createRedactor,
  REDACTED,
} from '../../../src/services/secrets/redact.ts';
import { tempDir } from '../../support/temp.ts';

const redact = createRedactor(['sk-secret']);

test('two terminals share a history that holds no key', () => {
  const folder = tempDir();
  const [one, two] = [
    new InputHistory(folder, redact),
    new InputHistory(folder, redact),
  ];
  one.add('use sk-secret');
  two.add('next');
  expect(new InputHistory(folder, redact).entries).toEqual([
    `use ${REDACTED}`,
    'next',
  ]);
});

test('a file from a newer version is left alone', async () => {
  const folder = tempDir({ 'input-history.json': '{"version":2}' });
  new InputHistory(folder, redact).add('hello');
  expect(await Bun.file(`${folder}/input-history.json`).json()).toEqual({
    version: 2,
  });
});
