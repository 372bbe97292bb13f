import { expect, test } from 'bun:test';
import { stepsOf } from '../../../src/features/strategies/steps.ts';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

const write = call('Write', { file_path: 'a.txt', content: 'new' });
const flags = (strategy, mode = 'auto') => ({
  strategy,
  permissions: { mode },
});

test.each([
  ['Plan:\r\n1. a\r\n   1. inner\r\n2) **b**', ['a', 'b']],
  ['**Step 1:** a\n```\n1. code\n```\n### Step 2: b', ['a', 'b']],
  ['1、读\n2、写', ['读', '写']],
  ['- a\n- b', ['a', 'b']],
  ['1.5 is the version.', ['Do what the user asked']],
])('the steps of %j', (plan, steps) => {
  expect(stepsOf(plan)).toEqual(steps);
});

test('simple runs no call that a model makes anyway', async () => {
  await using box = await agent({ flags: flags('simple'), script: [write] });
  expect(await box.session.run('go')).toMatchObject({
    stopReason: 'error',
    replies: 1,
  });
  expect(await box.exists('a.txt')).toBe(false);
});

test('plan-act plans read-only, takes feedback, and stops at a no', async () => {
  const answers = [{ choice: 'change', text: 'shorter' }, 'no'];
  await using box = await agent({
    flags: flags('plan-act'),
    script: [write, '1. a\n2. b', '1. c'],
    answer: () => answers.shift(),
  });
  expect((await box.session.run('go')).text).toBe('1. c');
  expect(box.server.requests[2].messages.at(-1).text).toContain('shorter');
  expect(await box.exists('a.txt')).toBe(false);
  expect(box.session.permissions.mode).toBe('auto');
});

test('plan-act plans again after a failure, three times at most', async () => {
  await using box = await agent({
    flags: flags('plan-act'),
    script: (_, index) => (index % 2 ? 'FAILED: no disk' : 'I will try.'),
  });
  const { replies, error } = await box.session.run('go');
  expect(replies).toBe(6);
  expect(error).toMatch(/3 plans.*no disk/);
});

test('plan-act ends with the plan in plan mode', async () => {
  await using box = await agent({
    flags: flags('plan-act', 'plan'),
    script: ['1. a'],
  });
  expect(await box.session.run('go')).toMatchObject({
    stopReason: 'end_turn',
    replies: 1,
  });
});

test('a plan whose question is dismissed is not carried out', async () => {
  await using box = await agent({
    flags: { strategy: 'plan-act' },
    answer: () => 'unanswered',
    script: ['1. Edit a\n2. Edit b'],
  });
  expect((await box.session.run('go')).stopReason).toBe('end_turn');
  expect(box.server.requests).toHaveLength(1);
});
