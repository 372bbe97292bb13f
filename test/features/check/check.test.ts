import { describe, expect, test } from 'bun:test';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

const files = {
  'value.txt': 'wrong\n',
  'test.sh': 'grep -qx right value.txt || { echo "not right"; exit 1; }\n',
};
const FIX = '`sh test.sh` fails. Fix it.';
const edit = (old_string, new_string, file_path = 'value.txt') =>
  call('Edit', { file_path, old_string, new_string });
const start = ({ flags, ...rest }) =>
  agent({ files, flags: { permissions: { mode: 'full' }, ...flags }, ...rest });
const told = ({ server }, index) =>
  server.requests.at(index).messages.at(-1).text;
const notices = ({ events }) =>
  events.flatMap(({ type, text }) => (type === 'notice' ? text : []));

test('while the check fails, the model hears why and goes on', async () => {
  await using a = await start({
    flags: { check: 'sh test.sh' },
    script: ['Done.', edit('wrong', 'right'), 'Now it is.'],
  });
  expect(await a.session.run('go')).toMatchObject({
    stopReason: 'end_turn',
    changedFiles: ['value.txt'],
    check: { command: 'sh test.sh', passed: true },
  });
  expect(told(a, 1)).toContain('not right');
  expect(notices(a).at(-1)).toBe(
    'Files changed: value.txt\nCheck passed: sh test.sh',
  );
});

test('a model that changes nothing is given up on', async () => {
  await using a = await start({ script: () => 'All tests pass.' });
  expect(await a.session.run(FIX)).toMatchObject({
    stopReason: 'check_failed',
    replies: 3,
    changedFiles: [],
    check: { passed: false },
  });
});

test("the model's own failing test becomes the check, and its own run counts", async () => {
  const run = call('Bash', { command: 'sh test.sh' });
  await using a = await start({
    script: [run, 'Fine.', edit('wrong', 'right'), run, 'Done.'],
  });
  expect((await a.session.run('Fix the value')).check).toEqual({
    command: 'sh test.sh',
    passed: true,
  });
  expect(notices(a).filter((text) => text.startsWith('Running'))).toEqual([]);
});

test.each([
  ['a question', 'Why does `sh test.sh` fail?', {}],
  ['check: false', FIX, { check: false }],
  [
    'no sandbox to run it in',
    FIX,
    { sandbox: 'off', permissions: { mode: 'auto' } },
  ],
  ['a command that is not there', 'Fix `./tests.sh`', {}],
  ['plan mode', FIX, { permissions: { mode: 'plan' } }],
])('there is no check with %s', async (_, prompt, flags) => {
  await using a = await start({
    flags,
    files: { 'test.sh': 'touch ran; exit 1' },
    script: ['It is the value.'],
  });
  expect(await a.session.run(prompt)).toMatchObject({
    stopReason: 'end_turn',
    check: undefined,
    denied: [],
  });
  expect(await a.exists('ran')).toBe(false);
});

test.each([
  ['is refused', { permissions: { mode: 'full', deny: ['Bash'] } }],
  ['fails under the simple strategy', { strategy: 'simple' }],
])('a given check that %s is no success', async (_, flags) => {
  await using a = await start({
    flags: { check: 'sh test.sh', ...flags },
    script: ['Done.'],
  });
  expect(await a.session.run('go')).toMatchObject({
    stopReason: 'check_failed',
    replies: 1,
    check: { passed: false },
  });
});

test('a configured check does not hold up the answer to a question', async () => {
  await using a = await start({
    flags: { check: 'sh test.sh' },
    script: ['Four.'],
    answer: () => 'no',
  });
  expect(await a.session.run('What is 2 + 2?')).toMatchObject({
    stopReason: 'end_turn',
    check: undefined,
  });
});

test.each([
  ['a file tool', edit('exit 1', 'exit 0', 'test.sh')],
  ['a command', call('Bash', { command: 'echo true > test.sh' })],
])('a test that %s has weakened is pointed out', async (_, step) => {
  await using a = await start({ script: [step, 'Done.'] });
  expect((await a.session.run(FIX)).check).toEqual({
    command: 'sh test.sh',
    passed: true,
    changed_tests: ['test.sh'],
  });
  expect(notices(a).join()).toContain('only because its test was changed');
});

test('a test that was added to, beside a fix, is not', async () => {
  await using a = await start({
    script: [
      edit('wrong', 'right'),
      edit('}\n', '}\ntest -s value.txt\n', 'test.sh'),
      'Done.',
    ],
  });
  expect((await a.session.run(FIX)).check).toEqual({
    command: 'sh test.sh',
    passed: true,
  });
});

describe('a model that goes in circles', () => {
  const circles = [
    edit('wrong', 'worse'),
    call('Write', { file_path: 'new.txt', content: 'x' }),
    'Done.',
    'Done.',
    'Done.',
  ];
  const afresh = [edit('wrong', 'right'), 'Done.'];

  test('has its edits taken back and kept, and tries afresh', async () => {
    await using a = await start({ script: [...circles, ...afresh] });
    expect(await a.session.run(FIX)).toMatchObject({
      stopReason: 'end_turn',
      changedFiles: ['value.txt'],
    });
    expect(await a.exists('new.txt')).toBe(false);
    expect(told(a, 5)).toContain('were taken back');
    const [kept] = readdirSync(a.session.outputDir).filter((name) =>
      name.endsWith('.patch'),
    );
    expect(await Bun.file(join(a.session.outputDir, kept)).text()).toMatch(
      /-wrong\n\+worse.*\+x/s,
    );
  });

  test('keeps them if the person says no', async () => {
    await using a = await start({ script: circles, answer: () => 'no' });
    expect((await a.session.run(FIX)).stopReason).toBe('check_failed');
    expect(await a.read('value.txt')).toBe('worse\n');
  });

  test('does not cost the user what they saved meanwhile', async () => {
    await using a = await start({
      script: [...circles, edit('mine', 'right'), 'Done.'],
      answer() {
        writeFileSync(join(a.cwd, 'value.txt'), 'mine\n');
        return 'once';
      },
    });
    expect((await a.session.run(FIX)).stopReason).toBe('end_turn');
    expect(await a.exists('new.txt')).toBe(false);
  });
});

test("afterTool gets a command's changes, and the turn only those that last", async () => {
  const seen = [];
  await using a = await start({
    extensions: [
      {
        name: 'spy',
        afterTool: (_call, { changed }) => void seen.push(changed),
      },
    ],
    script: [
      call('Bash', {
        command: 'touch a b; mkdir __pycache__; touch __pycache__/c',
      }),
      edit('wrong', 'right'),
      call('Bash', { command: 'rm a' }),
      call('Bash', { command: 'sh test.sh' }),
      'Done.',
    ],
  });
  expect((await a.session.run('go')).changedFiles).toEqual(['b', 'value.txt']);
  expect(seen).toEqual([['a', 'b'], ['value.txt'], ['a'], undefined]);
  expect(a.server.requests[1].lastResult).toContain('[Changed: a, b]');
});

test('work stays though a test that the model only ran is failing', async () => {
  const steps = [
    edit('teh', 'the', 'README'),
    call('Bash', { command: 'sh test.sh' }),
  ];
  await using a = await start({
    files: { ...files, README: 'teh' },
    script: (_, n) => steps[n] ?? 'That test failed before.',
  });
  expect((await a.session.run('Fix the typo in README')).stopReason).toBe(
    'check_failed',
  );
  expect(await a.read('README')).toBe('the');
});

test.each([
  ['removes the test', FIX, files, call('Bash', { command: 'rm test.sh' })],
  ['leaves a typo in it', FIX, { 'test.sh': 'ehco hi' }, 'Fixed.'],
  [
    'hides its exit code',
    'Fix the value',
    { 'test.sh': 'echo FAILED; exit 1' },
    call('Bash', { command: 'timeout 9 sh test.sh 2>&1 | tail -20' }),
  ],
])('the check still fails if the model %s', async (_, prompt, given, step) => {
  await using a = await start({
    files: given,
    script: (_request, n) => (n ? 'Fixed.' : step),
  });
  expect(await a.session.run(prompt)).toMatchObject({
    stopReason: 'check_failed',
    check: { command: 'sh test.sh' },
  });
});

describe('where there is no sandbox', () => {
  const unconfined = (flags, script) =>
    agent({ files, flags: { sandbox: 'off', ...flags }, script });
  const bash = (command) => call('Bash', { command });

  test('--check permits its command, and no other', async () => {
    await using a = await unconfined({ check: 'sh test.sh' }, [
      bash('sh test.sh; touch more'),
      bash('sh test.sh'),
      edit('wrong', 'right'),
      'Done.',
    ]);
    const { check, denied } = await a.session.run('go');
    expect(check).toEqual({ command: 'sh test.sh', passed: true });
    expect(denied.map(({ input }) => input.command)).toEqual([
      'sh test.sh; touch more',
    ]);
  });

  test.each(['deny', 'ask'])('a %s rule still holds', async (list) => {
    const permissions = { [list]: ['Bash(sh *)'] };
    await using a = await unconfined({ check: 'sh test.sh', permissions }, [
      'Done.',
    ]);
    expect((await a.session.run('go')).error).toContain('could not be run');
  });

  test('an inferred check is skipped, with the flag that permits it', async () => {
    await using a = await unconfined({}, () => 'Done.');
    await a.session.run(FIX);
    expect(notices(a).join()).toContain(
      "To permit it: --allow 'Bash(sh test.sh",
    );
  });
});
