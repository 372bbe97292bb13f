// The replies are as Granite 3.3 2B wrote them, or close variants.
import { expect, test } from 'bun:test';
import { filesAskedFor } from '../../../src/services/intent/new-files.ts';
import { agent } from '../../support/agent.ts';

const block = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;
const start = (script, smallModel = true) =>
  agent({
    files: { 'main.py': 'print(1)\n', 'src/util.py': 'x = 1\n' },
    config: { smallModel },
    flags: { permissions: { mode: 'full' } },
    script,
  });
const seen = ({ server }, index) =>
  server.requests[index].messages.map(({ text }) => text).join('\n');
const CREATE = 'Create hello.txt with the word hi';

test.each([
  ['Write a file notes.md that says: buy milk', ['notes.md']],
  ['Make a .gitignore that ignores *.log', ['.gitignore']],
  ['Please create `docs/a.md` and b.md.', ['docs/a.md', 'b.md']],
  ['Add a Python script run.py that calls main.py', ['run.py']],
  ['Put the numbers 1 to 3 in nums.txt', ['nums.txt']],
  ['创建一个 hello.txt', ['hello.txt']],
  ['Add notes.txt to .gitignore', []],
  ['Add a Node.js check', []],
  ['Add os.path as an import', []],
  ['Make the script write its output to out.txt', []],
  ['Add a function to util.py', []],
  ["Fix it, but don't create a README.md", []],
])('"%s" asks for %j', (prompt, files) => {
  expect(filesAskedFor(prompt)).toEqual(files);
});

test.each([
  `1. CREATE hello.txt\n${block('hi')}`,
  `1. hello.txt\n${block('hi')}\n\n2. main.py (no changes)`,
  block('hi'),
  block('hello.txt\nhi'),
  block('# hello.txt\n\nhi'),
  `hello.txt\n${block('# This is hello.txt\nhi')}`,
])('%j makes the file, and no more is invited', async (reply) => {
  await using a = await start([reply, 'Done.']);
  expect(await a.session.run(CREATE)).toMatchObject({
    stopReason: 'end_turn',
    changedFiles: ['hello.txt'],
  });
  expect(await a.read('hello.txt')).toBe('hi\n');
  expect(seen(a, 0)).toContain(`hello.txt\n${block('...', 'txt')}`);
  expect(seen(a, 0)).not.toContain('main.py');
  expect(seen(a, 1)).not.toContain('go on');
});

test('a file that names itself in its first line keeps that line', async () => {
  await using a = await agent({
    files: { 'a.py': '# a.py\nx = 1\n' },
    config: { smallModel: true },
    flags: { permissions: { mode: 'full' } },
    script: [block('# a.py\nx = 2', 'python'), 'Done.'],
  });
  await a.session.run('Set x to 2 in a.py');
  expect(await a.read('a.py')).toBe('# a.py\nx = 2\n');
});

test("a list that starts with another file's name is not that file", async () => {
  await using a = await start([block('main.py\ndist'), 'Done.']);
  const { changedFiles } = await a.session.run('Make a .gitignore');
  expect(changedFiles).toEqual(['.gitignore']);
  expect(await a.read('.gitignore')).toBe('main.py\ndist\n');
});

test('a name that a file in a subfolder has is not offered as a new file', async () => {
  await using a = await start([
    'READ: src/util.py',
    `src/util.py\n${block('def half(n):\n    return n / 2', 'python')}`,
    'Done.',
  ]);
  const result = await a.session.run('Write a function half in util.py');
  expect(result).toMatchObject({
    stopReason: 'end_turn',
    changedFiles: ['src/util.py'],
  });
  expect(seen(a, 0)).not.toContain('new file');
});

test('another file that the prompt names may still be changed', async () => {
  await using a = await start([`lib.py\n${block('y = 1', 'python')}`, 'Done.']);
  await a.session.run('Create lib.py, and import it in main.py');
  expect(seen(a, 1)).toContain('go on');
});

test.each([
  ['a small model writes no block', true, '1. WRITE: hello.txt\n2. echo hi'],
  ['a small model makes another file', true, `OK.txt\n${block('hi')}`],
  ['a large model only shows it', false, `Here it is:\n${block('hi')}`],
])('it is a failure if %s', async (_, isSmall, reply) => {
  await using a = await start(() => reply, isSmall);
  expect(await a.session.run(CREATE)).toMatchObject({
    stopReason: 'error',
    error: 'The model did not create hello.txt.',
  });
});

test('a large model may ask instead', async () => {
  await using a = await start(['In which folder?'], false);
  expect((await a.session.run(CREATE)).stopReason).toBe('end_turn');
});
