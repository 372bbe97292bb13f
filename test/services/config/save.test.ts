import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { parseJson } from '../../../src/services/config/json-file.ts';
import { editSettings } from '../../../src/services/config/save.ts';
import { settingsSchema } from '../../../src/services/config/schema.ts';

const KEYS = ['model', 'shell', 'provider', 'caFile'];
const read = (text) => parseJson(text, 'config.json', settingsSchema);

test('edits give the wanted settings and keep every comment', () => {
  const change = fc.record({
    path: fc.constantFrom(...KEYS).map((key) => [key]),
    value: fc.constantFrom(undefined, 'a"b', '模型'),
  });
  fc.assert(
    fc.property(
      fc.subarray(KEYS),
      fc.array(change),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
      (keys, changes, eol, trailing) => {
        const lines = keys.map((key, at) => {
          const comma = trailing || at < keys.length - 1 ? ',' : '';
          return `  /* note */ "${key.toUpperCase()}": "x"${comma} // note`;
        });
        const before = ['// note', '{', ...lines, '}'].join(eol);
        const wanted = read(before);
        for (const { path, value } of changes) wanted[path[0]] = value;
        const after = editSettings(before, changes);
        expect(read(after)).toEqual(wanted);
        expect(after.match(/note/g)).toEqual(before.match(/note/g));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
