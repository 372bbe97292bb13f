import { expect, test } from 'bun:test';
import { agent } from '../support/agent.ts';
import { call, until } from '../support/minicode.ts';

const task = { name: 'Task', input: { description: 'job', prompt: 'work' } };
const write = call('Write', { file_path: 'a.txt', content: 'new' });
const isChild = ({ tools }) => tools.includes('TaskOutput');
const writing = () => [{ calls: [task] }, write, 'child done', 'done'];

test.each([
  ['mode', { flags: { permissions: { mode: 'plan' } } }, 1],
  ['rules', { flags: { permissions: { mode: 'full', deny: ['Write'] } } }, 1],
  [
    'tools',
    { flags: { permissions: { mode: 'full' } }, session: { tools: ['Task'] } },
    0,
  ],
])("a child is held to its parent's %s", async (_, options, denials) => {
  await using box = await agent({ script: writing(), ...options });
  const result = await box.session.run('go');
  expect(result.text).toBe('done');
  expect(result.denied).toHaveLength(denials);
  expect(await box.exists('a.txt')).toBe(false);
});

test("approvals carry the child's name", async () => {
  const titles = [];
  await using box = await agent({
    script: writing(),
    flags: { permissions: { mode: 'ask' } },
    answer: ({ title }) => titles.push(title) && 'once',
  });
  await box.session.run('go');
  expect(titles).toEqual(['general (job): Write a.txt']);
  expect(await box.read('a.txt')).toBe('new');
});

test('an interrupt stops the tree, and those waiting for a slot', async () => {
  await using box = await agent({
    flags: { maxConcurrency: 2 },
    script: (request) =>
      isChild(request) ? new Promise(() => {}) : { calls: [task, task, task] },
  });
  const done = box.session.run('go');
  await until(() => box.server.requests.length === 3);
  box.session.interrupt();
  expect((await done).stopReason).toBe('interrupted');
  expect(box.results().map(({ isError }) => isError)).toEqual([
    true,
    true,
    true,
  ]);
  expect(box.server.requests).toHaveLength(3);
});

test('children run at once up to the cap, and their usage counts', async () => {
  const usage = { input: 5000, output: 7 };
  let [open, most] = [0, 0];
  await using box = await agent({
    flags: { maxConcurrency: 2 },
    async script(request, index) {
      if (index === 0) return { calls: Array(5).fill(task), usage };
      if (isChild(request)) {
        most = Math.max(most, ++open);
        await until(() => most >= 2);
        // A third child, were it let through, would arrive in this time.
        await Bun.sleep(20);
        open--;
      }
      return { text: `answer ${index}`, usage };
    },
  });
  expect((await box.session.run('go')).usage.output).toBe(7 * 7);
  expect(most).toBe(2);
});

test("a child's prompt attaches no file and expands no skill", async () => {
  const prompt = '/commit see @a.png';
  await using box = await agent({
    files: { 'a.png': 'x' },
    script: [
      call('Task', { description: 'd', prompt, subagent_type: 'Explore' }),
      'seen',
      'done',
    ],
  });
  await box.session.run('go');
  const { messages, tools } = box.server.requests[1];
  expect(
    messages[0].text.replace(/\[(Today is|You may read).*?\]/g, '').trim(),
  ).toBe(prompt);
  expect(tools).not.toContain('Write');
});
