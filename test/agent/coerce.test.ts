import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { coerce } from '../../src/agent/coerce.ts';

const schema = {
  type: 'object',
  required: ['file_path'],
  properties: {
    file_path: { type: 'string' },
    limit: { type: 'integer' },
    replace_all: { type: 'boolean' },
    status: { type: 'string', enum: ['in_progress', 'done'] },
    edits: {
      type: 'array',
      items: { type: 'object', properties: { at: { type: 'number' } } },
    },
  },
};

test.each([
  [{ limit: '2' }, { limit: 2 }],
  [{ replace_all: 'False' }, { replace_all: false }],
  [{ edits: '[{"at":"1"}]' }, { edits: [{ at: 1 }] }],
  [{ edits: { at: 1 } }, { edits: [{ at: 1 }] }],
  [{ file_path: 7 }, { file_path: '7' }],
  [
    { filePath: 'a', replaceAll: true },
    { file_path: 'a', replace_all: true },
  ],
  [{ path: 'a' }, { file_path: 'a' }],
  [{ status: 'In Progress' }, { status: 'in_progress' }],
  [{ file_path: 'a', limit: null }, { file_path: 'a' }],
])('mends %j', (given, meant) => {
  expect(coerce(given, schema)).toEqual(meant);
});

test.each([
  [{ limit: '' }],
  [{ limit: 'two' }],
  [{ replace_all: 'maybe' }],
  [{ file_path: 1.1 }],
  [{ file_path: null }],
  [{ file_path: '{"a":1}' }],
  [{ file_path: 'a', path: 'b' }],
])('leaves %j as it is', (given) => {
  expect(coerce(given, schema)).toEqual(given);
});

test('input that fits is never changed', async () => {
  const fitting = fc.record(
    {
      file_path: fc.oneof(fc.string(), fc.json()),
      limit: fc.integer(),
      replace_all: fc.boolean(),
      edits: fc.array(fc.record({ at: fc.integer() })),
    },
    { requiredKeys: ['file_path'] },
  );
  await fc.assert(
    fc.property(fitting, (input) => {
      expect(coerce(input, schema)).toEqual(input);
    }),
    { seed: 1 },
  );
});
