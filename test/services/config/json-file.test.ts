import { expect, test } from 'bun:test';
import { join } from 'node:path';
import * as fc from 'fast-check';
import {
  parseJson,
  readJsonFile,
} from '../../../src/services/config/json-file.ts';
import {
  settingsSchema,
  settingsSchemaFor,
} from '../../../src/services/config/schema.ts';
import { holds } from '../../support/property.ts';
import { tempDir } from '../../support/temp.ts';

const read = (content) =>
  readJsonFile(
    join(tempDir({ 'config.json': content }), 'config.json'),
    settingsSchemaFor,
  );
const clean = {
  model: '模型',
  contextWindow: 4096,
  permissions: { mode: 'plan' },
};
const text = JSON.stringify(clean, null, 2);

test.each([
  ['a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  [
    'comments and trailing commas',
    `// mine\n${text.replace('\n}', ', /* end */\n}')}\n\n`,
  ],
  [
    'other spellings',
    '{"Model":"模型","context_window":"4096","PERMISSIONS":{"mode":"Plan"},"apiKey":null}',
  ],
])('reads %s', async (_, content) => {
  expect(await read(content)).toEqual(clean);
});

test('an empty file sets nothing', async () => {
  expect(await read('// nothing yet\n')).toEqual({});
});

test.each([
  [
    '{\n"model": "a",\n"contextWindow": "big"\n}',
    /config\.json:3: "contextWindow": .*number/,
  ],
  [
    '{\n"permissions": {\n"Mode": "all"}}',
    /config\.json:3: "permissions.mode": .*"plan"/,
  ],
  ['{\n"modle": "a"}', /config\.json:2: unknown key "modle"/],
  ['{"model": "a",\n"Model": "b"}', /config\.json:2: "model" is given twice/],
  [
    '{\n"model": "a"\n"api": "chat"}',
    /config\.json:3: not valid JSON: comma expected/,
  ],
  ['{"caFile": "C:\\certs\\ca.pem"}', /backslash/],
  ['{“model”: “a”}', /straight double quotes/],
  ['{"baseUrl": "localhost:8080"}', /"baseUrl": .*http:\/\//],
  ['[]', /config\.json:1: .*object/],
])('names the fault in %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("the schema for a file's own keys answers as the whole one does", () => {
  const names = Object.keys(settingsSchema.shape);
  const key = fc.constantFrom(...names, 'base_url', 'MODEL', 'Hooks', 'typo');
  const value = fc.constantFrom(
    'plan',
    'Dark',
    '8',
    1,
    true,
    null,
    {},
    [],
    { deny: ['Bash'] },
    { baseUrl: 'http://a', model: 'm' },
  );
  const settings = fc.dictionary(key, value, { maxKeys: 3 });
  const answer = (json, schema) => {
    try {
      return parseJson(json, 'config.json', schema);
    } catch (error) {
      return error.message;
    }
  };
  return holds(
    fc.oneof(settings, fc.array(settings), value),
    (given) => {
      const json = JSON.stringify(given, null, 1);
      expect(answer(json, settingsSchemaFor)).toEqual(
        answer(json, settingsSchema),
      );
    },
    1000,
  );
});
