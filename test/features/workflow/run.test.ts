import { expect, test } from 'bun:test';
import { runWorkflow } from '../../../src/features/workflow/run.ts';
import { workflowSchema } from '../../../src/services/workflow/schema.ts';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';
import { runSlash } from '../../support/slash.ts';

const flags = { permissions: { mode: 'full' } };
const $ = (expression) => `$\{{ ${expression} }}`;
const sh = (command, more) => ({
  type: 'tool',
  tool: 'Bash',
  args: { command },
  ...more,
});
const run = ({ session, app }, steps, onStep) =>
  runWorkflow(
    workflowSchema.parse({ name: 'w', steps }),
    {},
    { session, config: app.config, onStep },
  );

test('loops, branches and breaks, and keeps values data in commands', async () => {
  await using box = await agent({ flags });
  const events = [];
  const over = ['a b', '$(touch made); "', 'stop', 'never'];
  const steps = [
    {
      type: 'branch',
      condition: "word == 'stop'",
      // biome-ignore lint/suspicious/noThenProperty: a list, so never awaited
      then: [{ type: 'break' }],
    },
    sh(`printf %s ${$('word')}`, { id: 'say', tool: 'bash' }),
  ];
  const result = await run(
    box,
    [{ id: 'each', type: 'loop', max: 4, over, as: 'word', steps }],
    (event) => events.push(event),
  );
  expect(result.steps.each.json).toEqual([over[0], over[1], '']);
  expect(await box.exists('made')).toBe(false);
  expect(events).toContainEqual({
    path: 'each[0]/say',
    id: 'say',
    status: 'succeeded',
    output: 'a b',
  });
  const tooMany = await run(box, [{ type: 'loop', max: 3, over, steps }]);
  expect(tooMany.error).toBe('loop#1: "over" has 4 items, but "max" is 3');
});

test('a gate overrules the model, and the retry is told why', async () => {
  const script = [
    'All done.',
    call('Write', { file_path: 'made', content: '' }),
    'Now done.',
  ];
  await using box = await agent({ flags, script });
  const verify = 'test -f made || { echo it is absent; exit 7; }';
  const result = await run(box, [
    { id: 'a', type: 'agent', prompt: 'Make it.', verify, retries: 1 },
  ]);
  expect(result.steps.a).toMatchObject({
    ok: true,
    output: 'Now done.',
    exit_code: 0,
  });
  expect(box.server.requests[1].messages.at(-1).text).toContain('it is absent');
});

test('a time-out stops a command, a model and a loop', async () => {
  await using box = await agent({
    flags,
    script: () => new Promise(() => {}),
  });
  const limit = { timeout: 0.1, continue_on_error: true };
  const { steps, status } = await run(box, [
    sh('sleep 50', { id: 'a', ...limit }),
    { id: 'b', type: 'llm', prompt: 'Hi', ...limit },
    {
      id: 'c',
      type: 'loop',
      max: 9,
      steps: [sh('sleep 50', { retries: 3 })],
      ...limit,
    },
  ]);
  expect(status).toBe('succeeded');
  expect(Object.values(steps).map(({ error }) => error)).toEqual(
    Array(3).fill('timed out after 0.1 s'),
  );
});

test('llm asks again for JSON that fits, and has no tools', async () => {
  await using box = await agent({
    script: ['Sure!', '{"n":"x"}', '```json\n{"n":3}\n```'],
  });
  const schema = {
    type: 'object',
    properties: { n: { type: 'number' } },
    required: ['n'],
  };
  const { steps } = await run(box, [
    { id: 'a', type: 'llm', prompt: 'Count.', schema },
  ]);
  expect(steps.a.json).toEqual({ n: 3 });
  expect(box.server.requests[0].tools).toEqual([]);
});

test('a vote counts only replies that are an option', async () => {
  const replies = ['**Reject**.', 'I do not approve', 'approve', 'reject'];
  await using box = await agent({ script: replies });
  const { steps } = await run(box, [
    { id: 'v', type: 'vote', prompt: 'Well?', options: ['approve', 'reject'] },
  ]);
  expect(steps.v.json).toEqual({
    winner: 'reject',
    votes: { approve: 1, reject: 2 },
  });
});

test('an agent follows a skill', async () => {
  await using box = await agent({ script: ['Hello.'] });
  const { steps } = await run(box, [
    { id: 's', type: 'skill', skill: 'explain', args: 'the lexer' },
  ]);
  expect(steps.s.output).toBe('Hello.');
  expect(box.server.requests[0].messages.at(-1).text).toMatch(
    /instructions for \/explain.*the lexer/s,
  );
});

test('steps, gates and agents are held to permissions', async () => {
  await using box = await agent({
    flags: { permissions: { mode: 'full', deny: ['Bash(touch *)'] } },
    script: [call('Write', { file_path: 'made', content: '' }), 'Refused.'],
  });
  const result = await run(box, [
    { type: 'agent', prompt: 'Write.', read_only: true },
    sh('touch made', { continue_on_error: true }),
    { type: 'assert', that: true, verify: 'touch made' },
  ]);
  expect(result.status).toBe('failed');
  expect(result.turn.denied).toHaveLength(3);
  expect(await box.exists('made')).toBe(false);
});

test('/workflow takes quoted inputs and asks the person at a pause', async () => {
  const workflow = {
    name: 'w',
    inputs: { who: {} },
    outputs: { said: `${$('inputs.who')} ${$('steps.p.output')}` },
    steps: [
      { id: 'p', type: 'pause', message: 'Ship?', options: ['no', 'yes'] },
    ],
  };
  await using box = await agent({
    files: { 'w.yaml': JSON.stringify(workflow) },
    answer: () => '1',
  });
  const { text } = await runSlash(box.session, '/workflow w.yaml who="Ada L"');
  expect(text).toBe('w succeeded.\nsaid: Ada L yes');
});
