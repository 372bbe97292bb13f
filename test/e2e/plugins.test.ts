import { expect, test } from 'bun:test';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const FULL = ['--permission-mode', 'full'];
const plugin = (
  body,
  top = '',
) => `import { defineExtension, defineTool, z } from 'minicode';
${top}
export default defineExtension({ name: 'p', ${body} });`;
const tool = (name, run = "() => 'ran'") =>
  `tools: [defineTool({ name: '${name}', description: 'd', input: z.object({}), run: ${run} })]`;
const install = (box, plugins) =>
  writeFiles(
    box.data,
    Object.fromEntries(
      Object.entries(plugins).map(([id, source]) => [
        `plugins/${id}/index.ts`,
        source,
      ]),
    ),
  );
const results = (box) =>
  box.server.requests.slice(1).map((one) => one.lastResult);

test('the example works from a green folder: tool, command, section and guard', async () => {
  const folder = greenCopy({
    'plugins/units/index.ts': readFileSync(
      join(ROOT, 'docs/examples/plugin/index.ts'),
    ),
    'plugins/no-code/notes.md': '',
  });
  using box = machine({
    script: [
      call('Celsius', { fahrenheit: 212 }),
      call('Write', { file_path: 'a', content: '70 °F' }),
      'done',
    ],
  });
  const { json, stderr } = await box.prompt('/metric a.txt', [], {
    executable: executable(folder),
  });
  expect(stderr).not.toContain('plugin');
  expect(results(box)[0]).toBe('100 °C');
  expect(box.server.requests[0].system).toContain('in metric units');
  expect(box.server.requests[0].messages[0].text).toContain('Convert a.txt');
  expect(json.denied[0].reason).toBe('this project uses Celsius');
});

test('a large plugin has the usual APIs, keeps its text and leaves no cache', async () => {
  using box = machine({
    script: [call('Apis', {}), 'done'],
    server: { routes: { '/ping': { pong: 1 } } },
  });
  const top = `import { Database } from 'bun:sqlite';
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'fs';
import { EOL } from 'node:os';
import zod, { string } from 'zod';
import type { Gone } from 'types-only';
import { big } from './big';
import data from './data.json';
enum E { A = 7 }`;
  const run = `async () => [big.length, data.n, E.A, string === z.string && zod.string === string,
    new Database(':memory:').query('select 1 n').get().n, execSync('echo a').toString().trim(),
    createHash('md5').update('').digest('hex').slice(0, 4), existsSync(import.meta.dir), EOL.at(-1),
    require('node:path').basename('a/b'), await Bun.$\`echo é中\`.text(), /^中$/.test('\\u4e2d'), '°😀',
    await (await fetch(new URL('/ping', '${box.server.url}'))).json()]`;
  install(box, {
    apis: `\uFEFF${plugin(tool('Apis', run), top)}\n// ${'x'.repeat(60_000)}`,
  });
  writeFiles(box.data, {
    'plugins/apis/big.ts': `export const big = '${'x'.repeat(60_000)}';`,
    'plugins/apis/data.json': '{"n":2}',
  });
  const { stderr } = await box.prompt('go', FULL);
  expect(stderr).toBe('');
  expect(results(box)[0]).toBe(
    JSON.stringify([
      60_000,
      2,
      7,
      true,
      1,
      'a',
      'd41d',
      true,
      '\n',
      'b',
      'é中\n',
      true,
      '°😀',
      { pong: 1 },
    ]),
  );
  expect(readdirSync(box.home)).toEqual([]);
});

test('broken plugins are named and skipped, and the rest work', async () => {
  using box = machine({
    script: [call('Good', {}), 'done'],
  });
  const broken = {
    syntax: ['\nconst = ;', 'index.ts:2'],
    throws: ["throw new Error('boom')", 'boom'],
    hangs: ['await new Promise(() => {})', 'did not load'],
    empty: ['export const a = 1', 'default export'],
    typo: [plugin('beforTool() {}'), 'beforTool'],
    name: [plugin(tool('a b')), 'expected a letter'],
    schema: [
      plugin(tool('S').replace('z.object({})', 'z.string()')),
      'schema of an object',
    ],
    clash: [plugin(tool('read')), 'read is taken'],
    command: [
      plugin("commands: [{ name: 'undo', description: '', run() {} }]"),
      '/undo is taken',
    ],
    hook: [
      plugin("onPrompt() { throw new Error('no'); }, promptSection: () => 5"),
      'onPrompt: no',
    ],
    timer: [
      plugin(
        "onTurnStart() { setTimeout(() => { throw new Error('tick'); }); }",
      ),
      'tick',
    ],
    dropped: [
      plugin("onTurnStart() { Promise.reject(new Error('lost')); }"),
      'lost',
    ],
  };
  install(box, {
    ...Object.fromEntries(
      Object.entries(broken).map(([id, [source]]) => [id, source]),
    ),
    good: plugin(tool('Good', "() => new Map([['n', 1n]])")),
  });
  const { json, stderr } = await box.prompt('go', ['--allow', 'Good']);
  for (const [id, [, why]] of Object.entries(broken))
    expect(
      stderr.split('\n').find((line) => line.includes(`plugin ${id} `)) ??
        stderr + id,
    ).toContain(why);
  expect(json.result).toBe('done');
  expect(results(box)).toEqual(['{"n":"1"}']);
});

test('a tool with no accesses asks, and a guard that throws refuses', async () => {
  using box = machine({
    script: [call('Opaque', {}), call('Glob', { pattern: '*' }), 'done'],
  });
  install(box, {
    p: plugin(
      `${tool('Opaque')}, beforeTool({ name }) { if (name === 'Glob') throw new Error('bug'); }`,
    ),
  });
  const { json } = await box.prompt('go');
  expect(json.denied.map(({ reason }) => reason)).toEqual([
    'it could do anything',
    'the plugin p failed in beforeTool: bug',
  ]);
});

test("a project's plugins need trust, and get no code from the project", async () => {
  const mark = "require('node:fs').writeFileSync('ran', '')";
  using box = machine({
    script: () => 'done',
    files: {
      '.minicode/plugins/own/index.ts': plugin(tool('Own')),
      '.minicode/plugins/package/index.ts': plugin('', "import 'left-pad';"),
      '.minicode/plugins/outside/index.ts': plugin(
        '',
        "import '../../../lib.js';",
      ),
      'lib.js': mark,
      'node_modules/left-pad/index.js': mark,
      'node_modules/minicode/index.js': mark,
    },
  });
  await box.prompt('go');
  await box.run(['trust']);
  const { stderr } = await box.prompt('go');
  expect(box.server.requests.map(({ tools }) => tools.includes('Own'))).toEqual(
    [false, true],
  );
  expect(stderr).toContain('cannot import "left-pad"');
  expect(stderr).toContain('cannot import "../../../lib.js"');
  expect(await box.exists('ran')).toBe(false);
});

test('CreateTool needs a person or full mode; its tool works now and later', async () => {
  const create = (source) => call('CreateTool', { name: 'made', source });
  const good = create(
    plugin(tool('Made', '() => 42'), "await Bun.write('ran', '');"),
  );
  using box = machine({
    script: [
      good,
      'no',
      create('const = ;'),
      good,
      call('Made', {}),
      'ok',
      call('Made', {}),
      good,
      'ok',
    ],
  });
  const refused = await box.prompt('go', ['--allow', 'CreateTool']);
  expect(refused.json.denied).toHaveLength(1);
  expect(await box.exists('ran')).toBe(false);
  expect(readdirSync(box.data)).not.toContain('plugins');
  await box.prompt('go', FULL);
  await box.prompt('go', FULL);
  expect(results(box).filter(Boolean).slice(1)).toEqual([
    expect.stringContaining('Not saved'),
    expect.stringContaining('Saved as'),
    '42',
    '42',
    expect.stringContaining('already'),
  ]);
  expect(readdirSync(join(box.data, 'plugins'))).toEqual(['made']);
});
