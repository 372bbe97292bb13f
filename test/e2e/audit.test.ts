import { expect, test } from 'bun:test';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { outlineOfCommand } from '../../src/services/audit/command.ts';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

const FULL = ['--permission-mode', 'full'];
const json = async (run) => JSON.parse((await run).stdout);
const filesIn = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((file) => fs.statSync(file).isFile());
const storedText = (dir) =>
  filesIn(dir)
    .map((file) => {
      const bytes = fs.readFileSync(file);
      return file.includes('packs') ? Bun.zstdDecompressSync(bytes) : bytes;
    })
    .join();

test('the trail has each call, decision, change, undo and server, and no content', async () => {
  using box = machine({
    files: { '.env': 'API_KEY=hush-4f9a1' },
    script: [
      call('Write', { file_path: 'a', content: 'hush' }),
      call('Bash', { command: 'cat > b <<EOF\nhush\nEOF' }),
      call('Bash', { command: 'curl hush-4f9a1' }),
      'ok',
    ],
  });
  const { json: result } = await box.prompt('hush', [
    ...FULL,
    '--deny',
    'Bash(curl *)',
  ]);
  await box.run(['undo']);
  const session = result.session_id;
  const entries = await json(box.run(['audit', '--json']));
  expect(entries).toMatchObject([
    { event: 'server', session, server: box.server.url, model: 'test' },
    { event: 'call', tool: 'Write', decision: 'allowed', source: 'mode' },
    { event: 'change', files: ['a'] },
    { event: 'call', accesses: ['run cat > b'], sandboxed: false },
    { event: 'change', files: ['b'] },
    { event: 'call', decision: 'refused', source: 'rule' },
    { event: 'undo', files: ['a', 'b'], ok: true },
  ]);
  expect(JSON.stringify(entries)).not.toContain('hush');

  const [file] = filesIn(join(box.data, 'audit'));
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  for (const [changed, code] of [
    [lines.with(5, lines[5].replace('refused', 'allowed')), 1],
    [lines.toSpliced(2, 1), 1],
    [lines.slice(1), 1],
    [lines, 0],
  ]) {
    fs.writeFileSync(file, changed.join('\n'));
    expect((await box.run(['audit', '--verify'])).code).toBe(code);
  }
});

test('several processes keep one chain', async () => {
  const think = call('Think', { thought: 'x' });
  using box = machine({
    script: ({ messages }) => (messages.length < 4 ? think : 'ok'),
  });
  await Promise.all([1, 2, 3, 4].map(() => box.prompt('go')));
  expect(await json(box.run(['audit', '--verify', '--json']))).toMatchObject({
    ok: true,
    entries: 12,
  });
});

test.each([
  ['npm test -- --watch', 'npm test -- --watch'],
  ['echo hush > a && ls', 'echo … > a && ls'],
  ['git commit -m "hush"', 'git commit -m …'],
  ['PW=hush mysql -phush --password hush db', 'PW=… mysql -p… --password … db'],
  ['curl https://me:hush@host/a?k=hush', 'curl https://host/a'],
])('a command is recorded without its texts: %s', (command, outline) => {
  expect(outlineOfCommand(command)).toBe(outline);
});

/** Each prompt is a command to run. */
const runsPrompt = ({ messages }) =>
  messages.at(-1).role === 'user'
    ? call('Bash', { command: messages.at(-1).text.split('\n').at(-1) })
    : 'ok';

test("pruning a session removes its copies of the project, and keeps another's undo", async () => {
  using box = machine({
    files: { old: 'zebra', kept: 'first' },
    script: runsPrompt,
  });
  await box.prompt('rm old', FULL);
  for (const file of filesIn(box.data)) fs.utimesSync(file, 9, 9);
  await box.prompt('rm kept', FULL);
  expect(storedText(box.data)).toContain('zebra');
  await box.run(['sessions', 'prune', '--older-than', '1d']);
  expect(storedText(box.data)).not.toContain('zebra');
  await box.run(['undo']);
  expect(await box.read('kept')).toBe('first');
});

test("a policy's keepDays holds for every project, and forget removes one", async () => {
  const program = executable(greenCopy({ 'policy.json': '{ "keepDays": 7 }' }));
  using box = machine({ script: runsPrompt });
  const [old, other] = ['zebra', 'okapi'].map((a) => tempDir({ a }));
  await box.prompt('rm a', FULL, { cwd: old });
  for (const file of filesIn(box.data)) fs.utimesSync(file, 9, 9);
  await box.prompt('cat a; rm a', FULL, { cwd: other, executable: program });
  expect(storedText(box.data)).not.toContain('zebra');
  expect(storedText(box.data)).toContain('okapi');
  await box.run(['forget', other]);
  expect(storedText(box.data)).not.toContain('okapi');
});

test('kb remove leaves no word in the index', async () => {
  using box = machine({ files: { 'a.md': 'zebrafinch', 'b.md': 'other' } });
  await box.run(['kb', 'add', '.']);
  await box.run(['kb', 'remove', 'a.md']);
  expect(storedText(box.data)).toContain('other');
  expect(storedText(box.data)).not.toContain('zebrafinch');
});

test('a policy that requires the vault stores nothing in clear', async () => {
  const program = executable(
    greenCopy({ 'policy.json': '{ "requireVault": true }' }),
  );
  using box = machine({ script: () => 'ok' });
  await box.prompt('zebra', [], { executable: program });
  expect(fs.readdirSync(box.data)).toEqual([]);
  const options = {
    executable: program,
    env: { MINICODE_PASSPHRASE: 'correct horse' },
  };
  await box.prompt('zebra', [], options);
  expect((await box.run(['vault', 'unseal'], options)).code).toBe(2);
  expect(fs.readdirSync(box.data)).toEqual(['vault']);
});
