import { expect, test } from 'bun:test';
import { existsSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { writeNewFile } from '../../src/features/sessions/export/index.ts';
import { requireWritable } from '../../src/platform/folders.ts';
import { saveSettings } from '../../src/services/config/save.ts';
import { call, machine } from '../support/minicode.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const x = (length) => 'x'.repeat(length);
const flow = (step) => ({
  files: { 'f.yaml': `steps:\n  - ${JSON.stringify(step)}` },
  args: ['workflow', 'validate', 'f.yaml'],
});
const think = { type: 'tool', tool: 'Think', args: { thought: 'a' } };
const read = (name, size) => ({
  sized: [name, size],
  tool: call('Read', { file_path: name }),
});
const use = (name, input) => ({ tool: call(name, input) });
const PIXEL = Buffer.from(
  'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7',
  'base64',
);
const many = (count, name) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), PIXEL]));

/** What is one past its limit, how, and the words of the refusal. */
const PAST = [
  ['config.json', { sized: ['data:config.json', 4 * MIB + 1] }, '4 MiB'],
  ['instructions', { sized: ['AGENTS.md', 256 * KIB + 1] }, '256 KiB'],
  [
    'a skill',
    {
      sized: ['data:skills/s/SKILL.md', 256 * KIB + 1],
      args: ['skills', 'list'],
    },
    '256 KiB',
  ],
  [
    'an agent',
    {
      sized: ['data:agents/a.md', 256 * KIB + 1],
      ...use('Task', { prompt: 'a', description: 'a', subagent_type: 'a' }),
    },
    '256 KiB',
  ],
  [
    'a memory file',
    { sized: ['data:memory/m.md', 256 * KIB + 1], args: ['memory', 'list'] },
    '256 KiB',
  ],
  ['a memory', { args: ['memory', 'add', x(4001)] }, '4000'],
  ['a note', use('Memory', { action: 'note', text: x(501) }), '500'],
  [
    'project configuration',
    { sized: ['.minicode/plugins/big.ts', 64 * MIB + 1], args: ['trust'] },
    '64 MiB',
  ],
  ['stdin', { sized: ['in', 16 * MIB + 1], stdin: 'in' }, '16 MiB'],
  [
    'a session name',
    { args: ['--session', x(65), '-p', 'a'] },
    '64 characters',
  ],
  [
    'attached images',
    {
      files: many(21, (n) => `${n}.gif`),
      args: ['-p', Object.keys(many(21, (n) => `@${n}.gif`)).join(' ')],
    },
    'at most 20 files',
  ],
  [
    'a command',
    use('Bash', { command: `: ${x(128 * KIB - 2)}` }),
    /128 KiB|too long/,
  ],
  [
    'an edited file',
    {
      sized: ['a', 128 * MIB + 1],
      ...use('Edit', { file_path: 'a', old_string: 'a', new_string: 'b' }),
    },
    '128 MiB',
  ],
  [
    'replacements',
    {
      files: { a: x(1_000_001) },
      ...use('Edit', {
        file_path: 'a',
        old_string: 'x',
        new_string: 'y',
        replace_all: true,
      }),
    },
    /1,?000,?000|million/,
  ],
  ['a Grep offset', use('Grep', { pattern: 'a', offset: 100_001 }), /100,?000/],
  [
    'Glob alternatives',
    use('Glob', { pattern: `{${Object.keys(many(1001, String))}}` }),
    /1,?000\b/,
  ],
  ['an image', read('a.png', 32 * MIB + 1), '32 MiB'],
  ['a PDF', read('a.pdf', 100 * MIB + 1), '100 MiB'],
  ['a docx', read('a.docx', 100 * MIB + 1), '100 MiB'],
  ['an xlsx', read('a.xlsx', 100 * MIB + 1), '100 MiB'],
  ['a notebook', read('a.ipynb', 64 * MIB + 1), '64 MiB'],
  [
    'text to index',
    {
      files: { 'a.txt': 'a\n'.repeat(8000) },
      sized: ['a.txt', 32 * MIB + 1],
      args: ['kb', 'add', 'a.txt'],
    },
    '32 MiB',
  ],
  [
    'a workflow',
    { ...flow(think), sized: ['f.yaml', 256 * KIB + 1] },
    '256 KiB',
  ],
  [
    'YAML depth',
    flow(JSON.parse(`${'['.repeat(50)}${']'.repeat(50)}`)),
    '50 levels',
  ],
  ['YAML values', flow(Array(20_000).fill(1)), '20000 values'],
  [
    'an expression',
    flow({ ...think, args: { thought: `\${{ ${'1'.repeat(2001)} }}` } }),
    /2,?000 char/,
  ],
  ['retries', flow({ ...think, retries: 101 }), '100'],
  [
    'rounds',
    flow({ type: 'loop', max: 10_001, until: 'true', steps: [think] }),
    '10000',
  ],
  ['voters', flow({ type: 'vote', prompt: 'a', voters: 26 }), '25'],
];

test.each(PAST)('just past the limit: %s', async (_name, past, words) => {
  const { files, sized, tool, stdin, args = ['-p', 'go'] } = past;
  using box = machine({ files, script: [tool ?? 'ok', 'ok', 'ok'] });
  if (sized) {
    const name = sized[0].replace('data:', '');
    const folder = name === sized[0] ? box.cwd : box.data;
    if (!files) writeFiles(folder, { [name]: '' });
    truncateSync(join(folder, name), sized[1]);
  }
  const options = stdin && { stdin: Bun.file(join(box.cwd, stdin)) };
  const { stdout, stderr, code } = await box.run(args, options);
  const result = tool && box.server.requests.at(-1).messages.at(-1).text;
  expect(`${stdout}${stderr}${result}`.replace(/\S*[\\/]t-\S*/g, '')).toMatch(
    words,
  );
  expect(code).toBeLessThan(3);
});

test('nothing is made where a stick was', async () => {
  const stick = tempDir();
  rmSync(stick, { recursive: true });
  const folders = { dataDir: join(stick, 'data'), writable: true };
  const change = { path: ['model'], value: 'm' };
  await expect(saveSettings(folders, [change])).rejects.toThrow('is gone');
  expect(() => requireWritable(folders)).toThrow('is gone');
  for (const cwd of [stick, tempDir()])
    expect(() => writeNewFile(join(stick, 'a/b.md'), '', cwd)).toThrow(
      'is gone',
    );
  expect(existsSync(stick)).toBe(false);
});
