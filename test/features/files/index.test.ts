import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { z } from 'zod';
import { project } from './project.ts';

test('the declared tools fit in 2,300 bytes', () => {
  const declared = project()
    .tools.filter((tool) => !tool.deferred && !tool.unlisted)
    .map(({ name, description, input }) => {
      const { $schema, ...parameters } = z.toJSONSchema(input, { io: 'input' });
      return { type: 'function', function: { name, description, parameters } };
    });
  expect(declared.map((tool) => tool.function.name)).toEqual([
    'Read',
    'Write',
    'Edit',
    'Glob',
    'Grep',
  ]);
  expect(JSON.stringify(declared).length).toBeLessThanOrEqual(2300);
});

test('accesses are absolute, with ~ expanded', async () => {
  const { dir, accesses } = project();
  expect(await accesses('Read', { file_path: '~/a' })).toEqual([
    { kind: 'read', path: join(dir, 'home/a') },
  ]);
  expect(
    await accesses('Write', { file_path: 'x/../~a', content: '' }),
  ).toEqual([{ kind: 'write', path: join(dir, '~a') }]);
  expect(await accesses('Grep', { pattern: 'a' })).toEqual([
    { kind: 'read', path: dir },
  ]);
});
