import { expect, test } from 'bun:test';
import { commandIn, runCommand } from '../../../src/agent/slash.ts';
import { call } from '../../support/minicode.ts';
import { edit, working } from './servers.ts';

const BIOME = {
  'biome.json':
    '{"files":{"includes":["**","!made"]},"formatter":{"indentStyle":"space"}}',
  'a.js': 'const a = 1;\nconst b = 2;\n',
  'untouched.js': 'const   u=1\n',
};
const SLOPPY = edit('a.js', 'a = 1;', 'a=[1,2]');
const write = (file_path, content) => call('Write', { file_path, content });

async function turn(steps, { files = BIOME, config, ...options } = {}) {
  const run = await working({
    files,
    steps,
    packages: { '@biomejs/biome': '@biomejs/biome' },
    config: { format: true, ...config },
    ...options,
  });
  await run.session.run('Go on.');
  return run;
}

test('a changed file is formatted, the model is shown how, and undo takes back both', async () => {
  await using run = await turn([SLOPPY]);
  expect(await run.read('a.js')).toBe('const a = [1, 2];\nconst b = 2;\n');
  expect(await run.read('untouched.js')).toBe(BIOME['untouched.js']);
  expect(run.heard()).toEndWith(
    'biome formatted a.js:\n@@ -1,1 +1,1 @@\n-const a=[1,2]\n+const a = [1, 2];',
  );
  await runCommand(run.session, await commandIn(run.session, '/undo'));
  expect(await run.read('a.js')).toBe(BIOME['a.js']);
});

test('the later edits of a reply still find their text', async () => {
  const calls = [SLOPPY, edit('a.js', '[1,2]', '[3,4]')].flatMap(
    (one) => one.calls,
  );
  await using run = await turn([{ calls }]);
  expect(await run.read('a.js')).toStartWith('const a = [3, 4];');
});

test("a command's changes are formatted, but not what the configuration leaves out", async () => {
  await using run = await turn([
    call('Bash', { command: 'echo "let  c=3" > c.js' }),
    write('made/d.js', 'let  d=4\n'),
  ]);
  expect(await run.read('c.js')).toBe('let c = 3;\n');
  expect(await run.read('made/d.js')).toBe('let  d=4\n');
  expect(run.heard()).not.toContain('could not');
});

test('a BOM is kept, and a file that does not parse stays as it was written', async () => {
  const files = { ...BIOME, 'bom.js': '\uFEFFlet x = "é";\n' };
  await using run = await turn(
    [edit('bom.js', 'x = ', 'y='), write('bad.js', 'let  = (\n')],
    { files },
  );
  expect(
    Buffer.from(await Bun.file(`${run.cwd}/bom.js`).bytes()).toString(),
  ).toBe('\uFEFFlet y = "é";\n');
  expect(await run.read('bad.js')).toBe('let  = (\n');
  expect(run.heard()).toContain('biome could not format bad.js');
});

test.each([
  ['it is not asked for', { config: { format: undefined } }, []],
  ['the project configures none', { files: { 'a.js': BIOME['a.js'] } }, []],
  ['it is not installed', { packages: {} }, ['not installed']],
  [
    'there is neither sandbox nor trust',
    { config: { sandbox: 'off' } },
    ['minicode trust'],
  ],
])('nothing is formatted if %s', async (_, options, warnings) => {
  await using run = await turn([SLOPPY, edit('a.js', 'b = 2', 'b=3')], options);
  expect(await run.read('a.js')).toBe('const a=[1,2]\nconst b=3;\n');
  expect(run.warnings()).toEqual(
    warnings.map((one) => expect.stringContaining(one)),
  );
});
