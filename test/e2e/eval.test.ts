import { describe, expect, test } from 'bun:test';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkMachine } from '../../scripts/eval/checks.ts';
import { readSuite } from '../../scripts/eval/suite.ts';
import { isSolved, layOut } from '../../scripts/eval/task.ts';
import { TASKS } from '../../scripts/eval/tasks/index.ts';
import { ROOT } from '../../scripts/root.ts';
import { call, executable, machine } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

const canCheck = await checkMachine().then(
  () => true,
  () => false,
);

describe.skipIf(!canCheck)('the checks (need python3 and a sandbox)', () => {
  test.each(TASKS.map((task) => [task.name, task]))(
    '%s fails untouched and passes once solved',
    async (_name, task) => {
      const project = join(tempDir(), 'project');
      await layOut(task, project);
      expect(await isSolved(task, { project, answer: task.prompt })).toBe(
        false,
      );

      const { files = {}, removed = [], answer = '' } = task.solution;
      await layOut({ files: { ...task.files, ...files } }, project);
      for (const name of removed) rmSync(join(project, name));
      expect(await isSolved(task, { project, answer })).toBe(true);
    },
  );
});

async function runEval(user, args, out = tempDir()) {
  const done = await user.run(
    [join(ROOT, 'scripts/eval/main.ts'), '--out', out, ...args],
    {
      executable: process.execPath,
      env: { MINICODE_EXECUTABLE: executable() },
    },
  );
  return { ...done, report: () => Bun.file(join(out, 'results.json')).json() };
}

test.skipIf(!canCheck)(
  'passes, malformed calls and tokens are counted',
  async () => {
    const edit = { file_path: 'net.ini', old_string: '=3', new_string: '=5' };
    const steps = [
      call('Nonesuch', {}),
      call('Edit', { file_path: 'net.ini' }),
      call('Edit', '{"file_path": '),
      call('Edit', edit),
      call('Read', { file_path: 'absent.txt' }),
      { text: 'It is 80.' },
    ];
    using user = machine({
      script: steps.map((step) => ({
        ...step,
        usage: { input: 100, output: 7 },
      })),
    });
    const done = await runEval(user, ['--replies=5', 'edit-crlf', 'find-port']);

    expect(done.stdout).toMatch(/all 2 +\| 1 +\| 1 +\| 6 +\| 5 +\| 3 +\| 600 /);
    const { results, totals } = await done.report();
    expect(results).toMatchObject([
      { task: 'edit-crlf', passed: true, malformed: 3 },
      { task: 'find-port', passed: false, answer: 'It is 80.' },
    ]);
    expect(totals).toMatchObject({ passed: 1, input: 600, output: 42 });
  },
);

test.skipIf(!canCheck)(
  "the user's configuration gives the server and its key",
  async () => {
    using model = machine({ script: ['7351'] });
    using user = machine({
      config: {
        baseUrl: model.server.url,
        model: 'mine',
        apiKey: 'key-of-mine',
      },
    });
    const done = await runEval(user, ['--output-tokens=99', 'find-port']);

    expect((await done.report()).totals.passed).toBe(1);
    const [{ headers, body }] = model.server.requests;
    expect(headers.authorization).toBe('Bearer key-of-mine');
    expect(body).toMatchObject({ model: 'mine', max_tokens: 99 });
  },
);

test.skipIf(!canCheck)(
  'a server that refuses is an error, not a score of nothing',
  async () => {
    using user = machine({ script: [{ status: 401, body: 'Bad key' }] });
    const done = await runEval(user, ['find-port']);
    expect(done).toMatchObject({ code: 2, stdout: '' });
    expect(done.stderr).toContain('Bad key');
  },
);

test.each(['pi', 'aider'])(
  '%s is never started against a server on the network',
  async (agent) => {
    using user = machine({ script: [] });
    const done = await runEval(user, [`--agent=${agent}`]);
    expect(done.code).toBe(2);
    expect(done.stderr).toContain('--gguf');
  },
);

const line = (name, more) =>
  JSON.stringify({
    name,
    prompt: 'go',
    files: { a: 'wrong', 'test.sh': 'grep -q right a && echo all passed' },
    check: 'sh test.sh',
    solution: { a: 'right' },
    ...more,
  });
const suite = (text) => join(tempDir({ 'suite.jsonl': text }), 'suite.jsonl');
const edit = (file_path, old_string) =>
  call('Edit', { file_path, old_string, new_string: 'right' });

test.skipIf(!canCheck)(
  'an outside suite is scored with its tests put back, and a run goes on where it stopped',
  async () => {
    const tasks = `--tasks=${suite(`\uFEFF${line('one')}\r\n\r\n${line('two')}`)}`;
    const cheat = call('Edit', {
      file_path: 'test.sh',
      old_string: 'right',
      new_string: 'wrong',
    });
    using user = machine({
      script: [edit('a', 'wrong'), 'Done.', cheat, 'Done.'],
    });
    const out = tempDir();
    await runEval(user, [tasks, 'one'], out);
    const { results } = await (await runEval(user, [tasks], out)).report();
    expect(results).toMatchObject([
      { task: 'one', passed: true },
      { task: 'two', passed: false, exitCode: 0 },
    ]);
    expect(user.server.requests).toHaveLength(4);
    expect((await runEval(user, [tasks, '--budget=9'], out)).stderr).toContain(
      'other conditions',
    );
  },
);

test.skipIf(!canCheck)('a task ends when its budget is spent', async () => {
  const usage = { input: 100, output: 100 };
  using user = machine({
    script: (_, n) => ({ ...call('Read', { file_path: `${n}` }), usage }),
  });
  const done = await runEval(user, [
    `--tasks=${suite(line('one'))}`,
    '--budget=1000',
  ]);
  expect((await done.report()).totals).toMatchObject({
    passed: 0,
    falseSuccesses: 0,
    replies: 3,
    cost: 1200,
  });
});

test.each([
  [`${line('a')}\n{"name": `, 'line 2 is not JSON'],
  [`${line('a')}\n${line('a')}`, 'there twice'],
  [line('a', { files: { '../x': '' } }), 'files'],
  ['\n', 'no tasks'],
])('a faulty suite is refused: %#', async (text, message) => {
  await expect(readSuite(suite(text))).rejects.toThrow(message);
});

test.skipIf(!canCheck)(
  'a server that goes away in a task is an error, not a failure',
  async () => {
    using user = machine({
      script() {
        if (user.server.requests.length > 1) user.server.close();
        return call('Read', { file_path: 'a' });
      },
    });
    const done = await runEval(user, [`--tasks=${suite(line('one'))}`]);
    expect(done).toMatchObject({ code: 2, stdout: '' });
  },
);
