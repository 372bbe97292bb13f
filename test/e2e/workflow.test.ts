import { expect, test } from 'bun:test';
import {
  appendFileSync,
  existsSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { call, finished, machine, until } from '../support/minicode.ts';
import { terminal } from '../support/terminal.ts';
import { fetchPackage, PYTHON, unpackPackage } from './real-package/package.ts';

const FULL = ['--permission-mode', 'full'];
const $ = (expression) => `$\{{ ${expression} }}`;
const sh = (command, more) => ({
  type: 'tool',
  tool: 'Bash',
  args: { command },
  ...more,
});
const filesOf = (steps, more) => ({
  'w.yaml': JSON.stringify({ name: 'w', steps, ...more }),
});

async function workflow(box, ...args) {
  const done = await box.run(['workflow', ...args, '--json']);
  return { ...done, json: JSON.parse(done.stdout) };
}

test('loops until the tests pass, and undo takes the run back', async () => {
  const yaml = `name: until-green
inputs:
  goal: { default: make the tests pass }
steps:
  - id: fix
    type: loop
    max: 5
    while: '!steps.check.ok'
    steps:
      - { id: work, type: agent, fresh_context: true, prompt: '${$('inputs.goal')} ${$('steps.check.output')}' }
      - { id: check, type: tool, tool: Bash, args: { command: sh test.sh }, continue_on_error: true }
  - { type: assert, that: steps.check.ok, message: the tests still fail }
`;
  using box = machine({
    files: {
      'w.yaml': yaml,
      'test.sh': 'test -f made || { echo absent; exit 1; }',
    },
    script: [
      'Done.',
      call('Write', { file_path: 'made', content: 'x' }),
      'Done.',
    ],
  });
  const { code, stderr } = await workflow(
    box,
    'run',
    'w.yaml',
    '--allow',
    'Bash(sh test.sh)',
  );
  expect(stderr).toContain('✓ fix[1]/check');
  expect(code).toBe(0);
  expect(box.server.requests[1].messages.at(-1).text).toContain(
    'make the tests pass absent',
  );
  expect((await box.run(['undo'])).code).toBe(0);
  expect(await box.exists('made')).toBe(false);
});

test('a wrong start exits 2 with JSON, and runs nothing', async () => {
  const first = {
    type: 'tool',
    tool: 'Write',
    args: { file_path: 'made', content: '' },
  };
  using box = machine({
    files: {
      ...filesOf([first], {
        inputs: { n: { type: 'number', required: true } },
      }),
      'tool.yaml': filesOf([first, { type: 'tool', tool: 'Nope' }])['w.yaml'],
      'model.yaml': filesOf([first, { type: 'llm', prompt: 'Hi' }])['w.yaml'],
      'bad.yaml': 'name: w\nsteps:\n  - type: dance\n',
    },
  });
  for (const [args, error] of [
    ['w.yaml', 'needs the input n'],
    ['w.yaml --input n=x', 'number'],
    ['w.yaml --input m=1', 'no input "m"'],
    ['w.yaml --wat', '--wat'],
    ['tool.yaml', 'Nope'],
    ['model.yaml', 'model'],
    ['bad.yaml', 'bad.yaml:3'],
    ['absent', 'absent'],
  ]) {
    const { code, json } = await workflow(box, 'run', ...args.split(' '));
    expect(json.error).toContain(error);
    expect(code).toBe(2);
  }
  expect(await box.exists('made')).toBe(false);
  // The default mode lets it write, and it needs no model.
  expect((await workflow(box, 'run', 'w.yaml', '--input', 'n=1')).code).toBe(0);
  expect((await box.run(['workflow', 'validate', 'w.yaml'])).code).toBe(0);
});

test('a pause resumes with its conversation, whatever became of the file', async () => {
  const key = 'sk-a-secret-key-0123456789';
  using box = machine({
    env: { MINICODE_API_KEY: key },
    script: ['one', 'two'],
    files: filesOf([
      { type: 'agent', prompt: `First ${key}` },
      { id: 'p', type: 'pause', message: 'Ship?', options: ['yes', 'no'] },
      { type: 'agent', prompt: `Then ${$('steps.p.output')}` },
    ]),
  });
  const paused = await workflow(box, 'run', 'w.yaml');
  expect(paused.code).toBe(4);
  expect(paused.json.error).toContain(
    `minicode workflow resume ${paused.json.run_id}`,
  );
  expect((await workflow(box, 'list')).json.runs).toMatchObject([
    { status: 'paused' },
  ]);
  const [log] = new Bun.Glob('**/workflow-runs/*.jsonl').scanSync({
    cwd: box.data,
    absolute: true,
  });
  expect(readFileSync(log, 'utf8')).not.toContain(key);
  appendFileSync(log, '{"type":"st');
  writeFileSync(join(box.cwd, 'w.yaml'), 'gone');
  expect((await workflow(box, 'resume', '--answer', 'maybe')).code).toBe(2);
  expect((await workflow(box, 'resume', '--answer', 'yes')).code).toBe(0);
  const texts = box.server.requests[1].messages.map(({ text }) => text);
  expect(texts.slice(1)).toEqual(['one', expect.stringMatching(/Then yes$/)]);
  expect((await workflow(box, 'list')).json.runs).toEqual([]);
});

test('a killed run repeats no finished step', async () => {
  const note = (id) => sh(`echo ${id}${$('loop.index')} >> trace`, { id });
  const both = { id: 'both', type: 'parallel', steps: [note('b'), note('c')] };
  const files = filesOf([
    { id: 'l', type: 'loop', max: 4, steps: [note('a'), both] },
    { type: 'pause', message: 'Over' },
  ]);
  const killAfter = async (after) => {
    using box = machine({ files });
    const child = box.spawn(['workflow', 'run', 'w.yaml', ...FULL]);
    let progress = '';
    const done = () =>
      [...progress.matchAll(/✓ l\[(\d)\]\S*\/([abc])\n/g)].map(
        ([, round, id]) => id + round,
      );
    for await (const chunk of child.stderr) {
      progress += Buffer.from(chunk);
      if (done().length >= after) child.kill('SIGKILL');
    }
    await child.exited;
    await workflow(box, 'resume', ...FULL);
    const trace = (await box.read('trace')).trim().split('\n');
    expect(new Set(trace).size).toBe(12);
    expect(done().length).toBeGreaterThanOrEqual(after);
    for (const step of done())
      expect(trace.filter((one) => one === step)).toHaveLength(1);
  };
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 11 }), killAfter),
    { seed: 8, numRuns: 5 },
  );
});

test('a running run cannot be resumed, and an interrupt exits 130', async () => {
  using box = machine({
    files: filesOf([
      sh('touch started; sleep 50', { continue_on_error: true }),
    ]),
  });
  const child = box.spawn(['workflow', 'run', 'w.yaml', '--json', ...FULL]);
  await until(() => box.exists('started'));
  const [{ id }] = (await workflow(box, 'list')).json.runs;
  expect((await workflow(box, 'resume', id)).json.error).toContain(
    'still going',
  );
  child.kill('SIGINT');
  const { code, stdout } = await finished(child);
  expect([code, JSON.parse(stdout).status]).toEqual([130, 'interrupted']);
});

test('/workflow fails under -p', async () => {
  using box = machine({
    script: [],
    files: filesOf([{ type: 'assert', that: false, message: 'nope' }]),
  });
  const { code, json } = await box.prompt('/workflow w.yaml');
  expect([code, json.error]).toEqual([1, 'w failed. assert#1: nope']);
});

test('the other shipped workflows run', async () => {
  using box = machine({ script: () => 'approve' });
  const review = await workflow(box, 'run', 'parallel-review');
  expect(review.json.outputs.verdict).toBe('approve');
  expect(box.server.requests).toHaveLength(6);
  const inputs = ['--input', 'goal=Do it', '--input', 'check=false'];
  const { code, json } = await workflow(
    box,
    'run',
    'plan-implement-verify',
    ...inputs,
    ...FULL,
  );
  expect(json.error).toContain('still fails after 3 rounds');
  expect(code).toBe(1);
});

test.skipIf(process.platform === 'win32')(
  'the terminal UI shows progress and asks (not on Windows)',
  async () => {
    using box = machine({
      script: [],
      files: filesOf([
        sh('touch made', { id: 'make' }),
        { type: 'pause', message: 'Ship it?' },
      ]),
    });
    await using ui = terminal(box, ['--permission-mode', 'ask']);
    await ui.waitFor('›');
    ui.type('/workflow w.yaml\r');
    for (const choice of ['1. Yes, once', '1. Go on']) {
      await ui.waitForDialog(choice);
      ui.type('\r');
    }
    await ui.waitFor('w succeeded.');
    expect(ui.text()).toContain('✓ make');
    expect(await box.exists('made')).toBe(true);
  },
);

const BUGS = [
  {
    test: /test_py_encode_basestring_ascii/,
    file: 'encoder.py',
    good: '(n >> 10)',
    bad: '(n >> 8)',
  },
  {
    test: /test_scan_error/,
    file: 'errors.py',
    good: 'colno = pos + 1',
    bad: 'colno = pos + 2',
  },
  {
    test: /test_surrogates|test_py_scanstring/,
    file: 'decoder.py',
    good: '0xd800) << 10',
    bad: '0xd800) << 9',
  },
];

test.skipIf(!existsSync(PYTHON) || !fetchPackage())(
  'ralph-loop takes a real package with three bugs to green (needs Python and pip)',
  async () => {
    const openings = [];
    using box = machine({
      script({ messages }) {
        const prompt = messages[0].text;
        if (messages.length === 1) openings.push(prompt);
        const bug = BUGS.find((one) => one.test.test(prompt));
        if (!bug) return 'Everything passes.';
        const file_path = `simplejson/${bug.file}`;
        return [
          call('Read', { file_path }),
          call('Edit', {
            file_path,
            old_string: bug.bad,
            new_string: bug.good,
          }),
          'Everything passes.',
        ][messages.length >> 1];
      },
    });
    unpackPackage(box.cwd);
    const paths = BUGS.map(({ file }) => join(box.cwd, 'simplejson', file));
    const read = () => paths.map((path) => readFileSync(path, 'utf8'));
    const published = read();
    for (const [at, { good, bad }] of BUGS.entries())
      writeFileSync(paths[at], published[at].replace(good, bad));
    const suites = ['encode_basestring_ascii', 'errors', 'scanstring'].map(
      (name) => `simplejson.tests.test_${name}`,
    );
    const gate = `python3 -B -m unittest ${suites.join(' ')}`;
    const { json, code } = await workflow(
      box,
      'run',
      'ralph-loop',
      '--input',
      'goal=Fix it',
      '--input',
      `check=${gate}`,
      '--allow',
      'Bash(python3 *)',
    );
    expect(json).toMatchObject({ error: null, denied: [] });
    expect(code).toBe(0);
    expect(read()).toEqual(published);
    const failing = openings.map(
      (prompt) => BUGS.filter((bug) => bug.test.test(prompt)).length,
    );
    expect(failing.filter(Boolean)).toEqual([3, 2, 1]);
  },
);
