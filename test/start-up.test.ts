// What a run loads before its first request, as the bundler sees it.
import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { ROOT } from '../scripts/root.ts';
import { agent } from './support/agent.ts';

const ON_THE_WAY = /src\/(main|frontends\/cli\/(main|run))\.ts$/;

const { outputs } = (
  await Bun.build({
    entrypoints: [join(ROOT, 'src/main.ts')],
    target: 'bun',
    splitting: true,
    metafile: true,
  })
).metafile;

const entries = Object.keys(outputs).filter((chunk) =>
  ON_THE_WAY.test(outputs[chunk].entryPoint?.replaceAll('\\', '/') ?? ''),
);
const chunks = new Set(entries);
for (const chunk of chunks) {
  for (const { path, kind } of outputs[chunk].imports) {
    if (kind !== 'dynamic-import' && outputs[path]) chunks.add(path);
  }
}
const files = [...chunks].flatMap((chunk) =>
  Object.entries(outputs[chunk].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .map(([file]) => file.replaceAll('\\', '/')),
);
const captured = (pattern) =>
  [...new Set(files.flatMap((file) => pattern.exec(file)?.[1] ?? []))].sort();

test('a run starts with two packages', () => {
  expect(entries).toHaveLength(3);
  expect(captured(/.*node_modules\/([^/]+)/)).toEqual(['commander', 'zod']);
});

// One use of zod as a whole object, anywhere in the program, brings them all.
test('a run starts without the unused parts of zod', () => {
  expect(captured(/zod\/v4\/locales\/(.+)\.js/)).toEqual(['en']);
});

test("a run starts without building any tool's input", async () => {
  await using run = await agent({});
  const eager = run.session.tools.all.filter(
    ({ input }) => input.def.type !== 'lazy',
  );
  expect(run.session.tools.all.length).toBeGreaterThan(20);
  expect(eager.map(({ name }) => name)).toEqual([]);
});

// Touching one of these loads all of Node's streams, which takes a tenth of a run.
test('a run starts without asking a standard stream whether it is a terminal', async () => {
  const asking = [];
  for (const file of files.filter((one) => one.startsWith('src/'))) {
    const text = await Bun.file(join(ROOT, file)).text();
    if (/process\.std\w+\.isTTY/.test(text)) asking.push(file);
  }
  expect(files).toContain('src/frontends/cli/run.ts');
  expect(asking).toEqual([]);
});
