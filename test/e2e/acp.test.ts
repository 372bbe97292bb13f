import { expect, test } from 'bun:test';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  LAST_REPLY,
  storeSession,
} from '../../scripts/bench/stored-session.ts';
import { editor } from '../support/editor.ts';
import { official } from '../support/mcp.ts';
import { call, machine, until } from '../support/minicode.ts';

const failure = (promise) =>
  promise.then(
    () => '',
    (error) => error.message,
  );
const write = call('Write', { file_path: 'new.txt', content: 'new\n' });

test('with no model it initializes, and a new session says what to do', async () => {
  using box = machine();
  await using zed = await editor(box);
  expect(await failure(zed.open())).toContain('setup');
  expect(await failure(zed.open({ cwd: 'here' }))).toContain('absolute');
});

test('a turn streams, asks with whole files, plans, and loads again', async () => {
  const before = Array.from({ length: 30 }, (_, n) => `line ${n}\n`).join('');
  const after = before.replace('line 15', 'middle');
  const todo = { content: 'Fix', activeForm: 'Fixing', status: 'pending' };
  using box = machine({
    files: { 'a.txt': `\uFEFF${before.replaceAll('\n', '\r\n')}` },
    script: [
      { reasoning: 'Hmm.', ...call('Read', { file_path: 'a.txt' }) },
      call('TodoWrite', { todos: [todo] }),
      call('Edit', {
        file_path: 'a.txt',
        old_string: 'line 15',
        new_string: 'middle',
      }),
      write,
      'All done.',
      'Again.',
    ],
  });
  await using zed = await editor(box, { args: ['--model', 'chosen'] });
  const { sessionId, modes, prompt } = await zed.open();
  expect(modes.currentModeId).toBe('ask');
  expect(await prompt('Fix it')).toEqual({ stopReason: 'end_turn' });
  const path = join(box.cwd, 'a.txt');
  const diffs = [
    { type: 'diff', path, oldText: before, newText: after },
    {
      type: 'diff',
      path: join(box.cwd, 'new.txt'),
      oldText: null,
      newText: 'new\n',
    },
  ];
  const diffsIn = (calls) =>
    calls
      .flatMap((one) => one.content ?? [])
      .filter((one) => one.type === 'diff');
  expect(diffsIn(zed.asked.map((one) => one.toolCall))).toEqual(diffs);
  expect(diffsIn(zed.of('tool_call_update'))).toEqual(diffs);
  expect(zed.of('tool_call')[2]).toMatchObject({
    kind: 'edit',
    locations: [{ path }],
  });
  expect(zed.said()).toBe('All done.\n\nFiles changed: a.txt, new.txt\n\n');
  expect(zed.said('agent_thought_chunk')).toBe('Hmm.');
  expect(zed.of('plan')[0].entries).toMatchObject([{ content: 'Fix' }]);
  expect(zed.of('usage_update').at(-1).used).toBeGreaterThan(0);
  expect(box.server.requests[0].body.model).toBe('chosen');
  await zed.quit();

  await using next = await editor(box);
  const { sessions } = await next.agent.request('session/list', {
    cwd: box.cwd,
  });
  expect(sessions).toMatchObject([{ sessionId, title: 'Fix it' }]);
  await next.agent.request('session/load', {
    sessionId,
    cwd: box.cwd,
    mcpServers: [],
  });
  expect(next.said('user_message_chunk')).toBe('Fix it');
  expect(next.said()).toBe('All done.');
  expect(diffsIn(next.of('tool_call_update'))[0].newText).toContain('middle');
  await next.agent.request('session/prompt', {
    sessionId,
    prompt: [{ type: 'text', text: 'More' }],
  });
  expect(JSON.stringify(box.server.requests.at(-1).body)).toContain(
    'All done.',
  );
});

test.each(['no', 'never offered'])(
  'the answer "%s" writes nothing',
  async (answer) => {
    using box = machine({ script: [write, 'Fine.'] });
    await using zed = await editor(box, { pick: () => answer });
    await (await zed.open()).prompt('Go');
    expect(zed.of('tool_call_update').at(-1).status).toBe('failed');
    expect(await box.exists('new.txt')).toBe(false);
  },
);

test('cancel ends a turn that waits; modes and commands work', async () => {
  using box = machine({ script: [write, write, 'Done.'] });
  await using zed = await editor(box, { pick: () => new Promise(() => {}) });
  const { sessionId, prompt, cancel } = await zed.open();
  const turn = prompt('Go');
  await until(() => zed.asked.length);
  await cancel();
  expect(await turn).toEqual({ stopReason: 'cancelled' });
  await zed.agent.request('session/set_mode', { sessionId, modeId: 'auto' });
  await prompt('Go');
  expect(await box.read('new.txt')).toBe('new\n');
  expect(
    zed
      .of('available_commands_update')[0]
      .availableCommands.map(({ name }) => name),
  ).toContain('undo');
  expect(await failure(prompt('/exit'))).toContain('terminal');
  await prompt('/permissions plan');
  expect(zed.of('current_mode_update').at(-1).currentModeId).toBe('plan');
});

test('links, resources and images reach the model; a bad image does not', async () => {
  using box = machine({ script: ['Seen.'] });
  await using zed = await editor(box);
  const { prompt } = await zed.open();
  const image = (data) => ({ type: 'image', mimeType: 'image/png', data });
  expect(await failure(prompt(image('AAAA')))).toContain('image');
  await prompt(
    'Look at',
    {
      type: 'resource_link',
      name: 'a b',
      uri: Bun.pathToFileURL(join(box.cwd, 'a b.txt')).href,
    },
    {
      type: 'resource',
      resource: { uri: 'untitled:1', text: 'unsaved words' },
    },
    image(
      'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
    ),
  );
  const sent = JSON.stringify(box.server.requests[0].body);
  for (const part of ['a b.txt', 'unsaved words', 'data:image/'])
    expect(sent).toContain(part);
});

test('a thread goes on in the session that /clear makes', async () => {
  using box = machine({ script: ['First.', 'Second.'] });
  await using zed = await editor(box);
  const { sessionId, prompt } = await zed.open();
  for (const text of ['One', '/clear', 'Two']) await prompt(text);
  expect(zed.said()).toEndWith('Second.');
  expect(JSON.stringify(box.server.requests[1].body)).not.toContain('First.');
  expect(await failure(prompt('Three'))).toContain('no step');
  await zed.agent.request('session/close', { sessionId });
  expect(await failure(prompt('Four'))).toContain('not open');
  await using next = await editor(box);
  await next.agent.request('session/load', {
    sessionId,
    cwd: box.cwd,
    mcpServers: [],
  });
  expect(next.said()).toBe('Second.');
});

test('a session that was compacted is replayed whole', async () => {
  using box = machine({ script: [] });
  storeSession(box.data, box.cwd, 400);
  await using zed = await editor(box);
  const { cwd } = box;
  const { sessions } = await zed.agent.request('session/list', { cwd });
  const [{ sessionId }] = sessions;
  await zed.agent.request('session/load', { sessionId, cwd, mcpServers: [] });
  expect(zed.said()).toBe(LAST_REPLY.repeat(100));
});

test("the editor's MCP servers are used", async () => {
  using box = machine({
    script: [call('mcp__own__echo', { message: 'ping' }), 'Done.'],
  });
  await using zed = await editor(box);
  const mcpServers = [{ name: 'own', ...official('everything'), env: [] }];
  await (await zed.open({ mcpServers })).prompt('Go');
  expect(JSON.stringify(zed.of('tool_call_update').at(-1))).toContain(
    'Echo: ping',
  );
});

test.skipIf(process.platform === 'win32')(
  'stdout is protocol only, and closing stdin ends a running command',
  async () => {
    using box = machine({
      script: [call('Bash', { command: 'echo $$ > pid; exec sleep 60' })],
      config: { sandbox: 'off' },
    });
    mkdirSync(join(box.data, 'plugins/loud'), { recursive: true });
    writeFileSync(
      join(box.data, 'plugins/loud/index.ts'),
      `console.log('one'); console.info('two'); process.stdout.write('three');
      export default { name: 'loud' };`,
    );
    await using zed = await editor(box);
    const turn = failure((await zed.open()).prompt('Go'));
    await until(async () => (await box.exists('pid')) && box.read('pid'));
    const pid = Number(await box.read('pid'));
    const { code, stdout } = await zed.quit();
    await turn;
    expect(code).toBe(0);
    for (const line of stdout.trimEnd().split('\n'))
      expect(JSON.parse(line).jsonrpc).toBe('2.0');
    expect(await zed.child.stderr.text()).toContain('one\ntwo\nthree');
    expect(() => process.kill(pid, 0)).toThrow();
  },
);

test('a filtered or cut reply has its own stop reason', async () => {
  const script = ['content_filter', 'length'].map((finish) => ({
    text: 'Half',
    finish,
  }));
  using box = machine({ script });
  await using zed = await editor(box);
  const { prompt } = await zed.open();
  expect((await prompt('One')).stopReason).toBe('refusal');
  expect((await prompt('Two')).stopReason).toBe('max_tokens');
});
