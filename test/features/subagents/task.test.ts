import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { call, machine } from '../../support/minicode.ts';
import { startModelServer } from '../../support/model-server.ts';
import { tempDir } from '../../support/temp.ts';

const task = (subagent_type) =>
  call('Task', { description: 'job', prompt: 'work', subagent_type });
const define = (fields) =>
  `---\ndescription: reviews\n${fields}\n---\nYou review.`;
const home = (files) => {
  const HOME = tempDir(files);
  return { HOME, USERPROFILE: HOME };
};

test('TaskOutput returns early, with progress, and a child cannot spawn', async () => {
  await using box = await agent({
    script: [
      task('general-purpose'),
      task(),
      call('TaskOutput', { result: '42' }),
      'done',
    ],
  });
  await box.session.run('go');
  expect(box.server.requests[2].lastResult).toContain('no tool "Task"');
  expect(box.results()).toMatchObject([{ text: '42', isError: false }]);
  expect(box.events.map(({ view }) => view?.text)).toContain(
    'general, call 1: TaskOutput',
  );
});

test('a child at its limit gives an error with what it had', async () => {
  await using box = await agent({
    flags: { permissions: { mode: 'auto' } },
    session: { maxReplies: 2 },
    script: [
      task(),
      { text: 'half way', ...call('Write', { file_path: 'a', content: '' }) },
      call('Think', { thought: 'hm' }),
      'done',
    ],
  });
  await box.session.run('go');
  expect(box.results()[0].isError).toBe(true);
  expect(box.results()[0].text).toMatch(/limit of 2.*changed: a\n.*half way/s);
});

test("a user's agent has its prompt and tools; broken and untrusted ones are left out", async () => {
  using box = machine({
    files: { '.claude/agents/cloned.md': define('') },
    env: home({
      '.claude/agents/Rev.MD': `\uFEFF${define('tools: read, Grep').replaceAll('\n', '\r\n')}`,
      '.claude/agents/wide.md': define('tools: Bash(git *'),
    }),
    script: [task('rev'), 'fine', task('cloned'), 'done'],
  });
  const { stderr } = await box.prompt('go');
  const [parent, child] = box.server.requests;
  expect(parent.system).toContain('- rev: reviews');
  expect(child.system).toStartWith('You review.');
  expect(child.tools.toSorted()).toEqual(['Grep', 'Read', 'TaskOutput']);
  expect(box.server.requests[3].lastResult).toContain(
    'types are: rev, general, explorer.',
  );
  expect(stderr).toContain('wide.md');
});

test.each([
  ['haiku', ['test'], []],
  ['small', ['small'], []],
  ['other', [], ['big']],
])('model: %s', async (model, here, there) => {
  using other = startModelServer(['fine']);
  using box = machine({
    config: { providers: { other: { baseUrl: other.url, model: 'big' } } },
    env: home({ '.minicode/agents/rev.md': define(`model: ${model}`) }),
    script: (_, index) => (index === 0 ? task('rev') : 'done'),
  });
  await box.prompt('go');
  const models = (requests) => requests.map(({ body }) => body.model);
  expect(models(box.server.requests.slice(1, -1))).toEqual(here);
  expect(models(other.requests)).toEqual(there);
});

test('an agent in a subfolder is held to the part of a tool that it names', async () => {
  const bash = (command) => call('Bash', { command });
  const write = (file_path) => call('Write', { file_path, content: '' });
  await using box = await agent({
    flags: { permissions: { mode: 'full' } },
    env: home({
      '.claude/agents/checks/spelling.md': define(
        'tools: Bash(echo *), Bash(ls:*), Write(docs/**)\ndisallowedTools: Bash(echo no *)',
      ),
    }),
    script: [
      task('spelling'),
      bash('echo fine && ls'),
      bash('echo a; touch a'),
      bash('echo $(touch b)'),
      bash('echo a > c'),
      bash('echo no more'),
      write('d'),
      write('docs/e'),
      'checked',
      'done',
    ],
  });
  await box.session.run('go');
  const { requests } = box.server;
  expect(requests[1].tools.toSorted()).toEqual(['Bash', 'TaskOutput', 'Write']);
  expect(requests[2].lastResult).toContain('fine');
  expect(requests[3].lastResult).toContain('only Bash(echo *), Bash(ls:*)');
  expect(requests[6].lastResult).toContain('may not use Bash(echo no *)');
  for (const name of 'abcd') expect(await box.exists(name)).toBe(false);
  expect(await box.exists('docs/e')).toBe(true);
});
