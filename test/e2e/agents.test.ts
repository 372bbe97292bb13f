import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';

const task = call('Task', { description: 'job', prompt: 'work' });
const write = call('Write', { file_path: 'a.txt', content: 'new' });
const auto = ['--permission-mode', 'auto'];

test("undo covers a sub-agent's edit", async () => {
  using user = machine({ script: [task, write, 'written', 'done'] });
  expect(
    (await user.prompt('go', [...auto, '--strategy', 'react'])).json.result,
  ).toBe('done');
  expect(await user.read('a.txt')).toBe('new');
  await user.run(['undo']);
  expect(await user.exists('a.txt')).toBe(false);
});

test.skipIf(process.platform !== 'linux')(
  "on Linux, a child's end leaves its parent's sandboxed command running",
  async () => {
    using user = machine({
      files: {
        'wait.sh': 'until [ -e go ]; do sleep 0.02; done; touch alive',
        'ok.sh': 'echo ok',
        'check.sh':
          'touch go; until [ -e alive ]; do sleep 0.02; done; echo alive',
      },
      script: [
        call('Bash', { command: 'sh wait.sh', run_in_background: true }),
        task,
        call('Bash', { command: 'sh ok.sh' }),
        'ran',
        call('Bash', { command: 'sh check.sh', timeout: 5000 }),
        'done',
      ],
    });
    await user.prompt('go', auto);
    expect(user.server.requests[3].lastResult).toBe('ok');
    expect(user.server.requests[5].lastResult).toStartWith('alive');
  },
);

test('simple offers no tools', async () => {
  using user = machine({ script: ['hello'] });
  const { json } = await user.prompt('hi', ['--strategy', 'simple']);
  expect(json).toMatchObject({ ok: true, result: 'hello', num_turns: 1 });
  expect(user.server.requests[0].tools).toEqual([]);
});

test('plan-act works through the steps', async () => {
  using user = machine({
    script: ['1. write\n2. check', write, 'written', 'all done'],
  });
  const { json } = await user.prompt('go', [...auto, '--strategy', 'plan-act']);
  expect(json).toMatchObject({ ok: true, result: 'all done' });
  expect(user.server.requests[3].messages.at(-1).text).toContain(
    'step 2 of 2: check',
  );
  expect(await user.read('a.txt')).toBe('new');
});
