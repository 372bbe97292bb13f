import { expect, test } from 'bun:test';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, machine } from '../support/minicode.ts';

const range = (length) => Array.from({ length }, (_, n) => n);
const lastResult = (box) =>
  box.server.requests.at(-1).body.messages.at(-1).content;
const edit = (old_string, new_string) =>
  call('Edit', { file_path: 'f.txt', old_string, new_string });

/** Each minicode marks the lines that start with its prompt's word. */
function markLines({ body: { messages } }) {
  const [word] = /left|right/.exec(JSON.stringify(messages[1].content));
  if (messages.length > 2) return 'Done.';
  const edits = range(50).map((n) => edit(`${word} ${n};`, `${word} ${n} ok;`));
  return { calls: edits.flatMap(({ calls }) => calls) };
}

test('two minicodes and an appending program lose none of their changes', async () => {
  const lines = range(50).flatMap((n) => [`left ${n};\n`, `right ${n};\n`]);
  using box = machine({
    files: { 'f.txt': lines.join('') },
    script: markLines,
  });
  const appender = Bun.spawn(
    [
      process.execPath,
      '-e',
      `for (let n = 0; n < 100; n++) {
        require('fs').appendFileSync('f.txt', 'added\\n');
        await Bun.sleep(20);
      }`,
    ],
    { cwd: box.cwd },
  );
  await Promise.all([box.prompt('left'), box.prompt('right'), appender.exited]);
  const text = await box.read('f.txt');
  const saved = box.server.requests
    .flatMap(({ body }) => body.messages)
    .filter(({ content }) => /^Edited/.test(content));
  expect(saved.length).toBeGreaterThan(50);
  expect(text.match(/ ok;/g)).toHaveLength(saved.length);
  expect(text.match(/added/g)).toHaveLength(100);
  expect(readdirSync(box.cwd)).toEqual(['f.txt']);
});

test('eight servers that are added at once are all stored', async () => {
  using box = machine();
  const runs = range(8).map((n) => box.run(['mcp', 'add', `s${n}`, '--', 'x']));
  for (const { code } of await Promise.all(runs)) expect(code).toBe(0);
  const stored = JSON.parse(readFileSync(join(box.data, 'mcp.json'), 'utf8'));
  expect(Object.keys(stored.mcpServers)).toHaveLength(8);
});

test('eight runs under one name at once make one session of that name', async () => {
  using box = machine({ script: () => 'Done.' });
  await Promise.all(range(8).map(() => box.prompt('hi', ['--session', 's'])));
  const { stdout } = await box.run(['sessions', 'list', '--json']);
  expect(JSON.parse(stdout).filter(({ name }) => name === 's')).toHaveLength(1);
});

test('Write waits until every line has been read', async () => {
  const write = call('Write', { file_path: 'f.txt', content: 'new\n' });
  const read = (offset, limit) =>
    call('Read', { file_path: 'f.txt', offset, limit });
  using box = machine({
    files: { 'f.txt': 'line\n'.repeat(50) },
    script: [
      read(1, 5),
      read(41, 10),
      write,
      'No.',
      read(1, 50),
      write,
      'Yes.',
    ],
  });
  await box.prompt('go');
  expect(lastResult(box)).toContain('have not read lines 6-40');
  expect(await box.read('f.txt')).toBe('line\n'.repeat(50));
  await box.prompt('go');
  expect(await box.read('f.txt')).toBe('new\n');
});

test('a doubtful encoding takes no new character until it is set', async () => {
  const code = range(300).map((n) => `const a${n} = ${n};\n`);
  const text = `// © 2020 ACME\n${code.join('')}`;
  const add = edit('a7 = 7', 'a7 = "é"');
  using box = machine({ script: [add, 'No.', add, 'Yes.'] });
  const file = join(box.cwd, 'f.txt');
  writeFileSync(file, text, 'latin1');
  await box.prompt('go');
  expect(lastResult(box)).toContain('"encoding"');
  expect(readFileSync(file, 'latin1')).toBe(text);

  const config = join(box.data, 'config.json');
  writeFileSync(config, '{ "encoding": "klingon" }');
  expect((await box.prompt('go')).json.error).toContain('no known encoding');
  writeFileSync(config, '{ "encoding": "Windows-1252" }');
  await box.prompt('go');
  expect(readFileSync(file, 'latin1')).toBe(text.replace('a7 = 7', 'a7 = "é"'));
});

/** Python sets and lists them, since the runtime cannot. */
const ATTRIBUTES = `import os, struct, sys
def acl(user):
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *one) for one in entries)
if sys.argv[1] == 'set':
    os.setxattr('listed', 'system.posix_acl_access', acl(1234))
    os.setxattr('listed', 'user.origin', b'here')
    os.setxattr('listed', 'user.empty', b'')
    os.setxattr('.', 'system.posix_acl_default', acl(4321))
for path in 'listed', 'plain':
    print(os.stat(path).st_mode, sorted((name, os.getxattr(path, name)) for name in os.listxattr(path)))`;

test.skipIf(process.platform !== 'linux')(
  'an edit and its undo keep who may open the file, and its attributes (Linux)',
  async () => {
    const change = (file_path) =>
      call('Edit', { file_path, old_string: 'old', new_string: 'new' });
    using box = machine({
      files: { listed: 'old', plain: 'old' },
      script: [change('listed'), change('plain'), 'Done.'],
    });
    const attributes = async (action) =>
      (
        await box.run(['-c', ATTRIBUTES, action], {
          executable: '/usr/bin/python3',
        })
      ).stdout;
    const before = await attributes('set');
    expect(before).toContain('posix_acl_access');
    await box.prompt('go');
    expect([await box.read('listed'), await attributes('list')]).toEqual([
      'new',
      before,
    ]);
    await box.run(['undo']);
    expect([await box.read('listed'), await attributes('list')]).toEqual([
      'old',
      before,
    ]);
  },
);
