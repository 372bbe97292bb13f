import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

const CALC = 'def add(a, b):\n    return a - b\n';
const files = { 'calc.py': CALC };
const FIX = '`calc.py` has a bug. Fix it.';
const block = (code) => `\`\`\`python\n${code}\`\`\``;
const FIXED = block(CALC.replace('-', '+'));
const EDIT = call('Edit', {
  file_path: 'calc.py',
  old_string: '-',
  new_string: '+',
});

const EMPTY_WORDS = [
  [FIX, `Here it is:\n${FIXED}\nAll tests pass.`],
  [FIX, 'I have fixed the bug.'],
  [FIX, 'The bug is the sign. All tests pass now.'],
  [FIX, '```diff\n-    return a - b\n+    return a + b\n```'],
  ['修复 calc.py 的错误', '已修复。'],
  ['Rekebisha hitilafu katika calc.py', `Tayari:\n${FIXED}`],
];

test.each([
  ...EMPTY_WORDS,
  ['Rekebisha hitilafu katika calc.py', 'Nimerekebisha faili calc.py sasa.'],
])('%j, answered with %j, goes back and gets done', async (prompt, reply) => {
  await using a = await agent({ files, script: [reply, EDIT, 'Done.'] });
  expect(await a.session.run(prompt)).toMatchObject({
    stopReason: 'end_turn',
    changedFiles: ['calc.py'],
  });
});

test.each(EMPTY_WORDS)(
  '%j, answered only ever with %j, is no success',
  async (prompt, reply) => {
    await using a = await agent({ files, script: () => reply });
    expect(await a.session.run(prompt)).toMatchObject({
      stopReason: 'error',
      replies: 3,
    });
  },
);

test('a fix that is given up after a false claim is no success', async () => {
  await using a = await agent({ files, script: [FIXED, 'Sorry about that.'] });
  expect((await a.session.run(FIX)).stopReason).toBe('error');
});

test.each([
  ['What does calc.py do?', 'calc.py subtracts.'],
  [
    'explain calc.py',
    `It subtracts:\n${block(CALC.replace('b\n', 'b  # here\n'))}`,
  ],
  ['How would you fix calc.py?', FIXED],
  [
    'Write a commit message for my change to calc.py',
    'Fixed rounding in calc.py',
  ],
  ['List what happened in the last release', '- Added half() to calc.py'],
  ["Debug calc.py and propose a patch. Don't edit any files.", FIXED],
  ['Fix any typos in calc.py', 'No typos. The file was added last week.'],
  ['Write a haiku', 'I changed the seasons.'],
  ['Give me a quicksort', block('def sort(xs):\n    return sorted(xs)\n')],
  [FIX, 'I found no bug, so I have not changed calc.py.'],
])('%j, answered with %j, costs one request', async (prompt, reply) => {
  await using a = await agent({ files, script: [reply] });
  expect(await a.session.run(prompt)).toMatchObject({
    stopReason: 'end_turn',
    replies: 1,
  });
});

test('a model may speak of an earlier turn, or show what it was refused', async () => {
  await using a = await agent({
    files,
    script: [EDIT, 'Done.', 'I fixed calc.py.'],
  });
  await a.session.run(FIX);
  expect((await a.session.run('Sum up.')).stopReason).toBe('end_turn');

  await using b = await agent({
    files,
    script: [EDIT, FIXED],
    answer: () => 'no',
  });
  expect((await b.session.run(FIX)).stopReason).toBe('end_turn');
});

test("a child's reply, as a workflow step's is, is left alone", async () => {
  await using a = await agent({ files, script: [FIXED] });
  const child = a.session.spawn({ name: 'step' });
  expect(await child.run(FIX)).toMatchObject({
    stopReason: 'end_turn',
    replies: 1,
  });
});

test("a command's log does not pass for the fix", async () => {
  await using a = await agent({
    files,
    flags: { permissions: { mode: 'full' } },
    script: [call('Bash', { command: 'echo > run.log' }), FIXED, EDIT, 'Done.'],
  });
  expect((await a.session.run(FIX)).changedFiles).toEqual([
    'calc.py',
    'run.log',
  ]);
});
