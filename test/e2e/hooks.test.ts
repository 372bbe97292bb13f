import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';
import { call, machine } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const on = (event, command, more = {}) => ({
  [event]: [
    {
      matcher: more.matcher,
      hooks: [{ type: 'command', command, timeout: more.timeout }],
    },
  ],
});
const says = (json) => `echo '${JSON.stringify(json)}'`;
const decides = (permissionDecision, more) =>
  says({ hookSpecificOutput: { permissionDecision, ...more } });
const write = (file_path) => ({
  name: 'Write',
  input: { file_path, content: 'x' },
});
const once =
  (step) =>
  ({ messages }) =>
    messages.length > 1 ? 'ok' : step;

test("the docs' guard and audit log work from .claude/settings.json, once trusted", async () => {
  const [, example] = /```json\n(.*?)```/s.exec(
    await Bun.file(join(ROOT, 'docs/hooks.md')).text(),
  );
  using m = machine({
    files: {
      '.claude/settings.json': `\uFEFF${example.replaceAll('\n', '\r\n')}`,
    },
    script: (_, n) =>
      n === 1 ? { calls: [write('generated/a'), write('b')] } : 'ok',
  });
  expect((await m.prompt('go')).stderr).toContain('.claude/settings.json');
  await m.run(['trust']);
  const { json, stderr } = await m.prompt('go');
  expect(stderr).toContain('generated/a: Change the generator instead.\n');
  expect(json.denied).toMatchObject([
    { reason: 'Change the generator instead.' },
  ]);
  expect(await m.exists('generated/a')).toBe(false);
  const entry = JSON.parse(await m.read('audit.jsonl'));
  expect(entry).toMatchObject({
    session_id: json.session_id,
    tool_input: { file_path: join(m.cwd, 'b') },
    tool_response: { success: true },
  });
  expect(await Bun.file(entry.transcript_path).exists()).toBe(true);
});

test("Claude Code's permissions: deny at once, allow once trusted", async () => {
  const settings = {
    model: 'opus',
    permissions: { allow: ['Bash(touch:*)', 'not a rule'], deny: ['Edit(b)'] },
    hooks: on('PreToolUse', 'touch ran'),
  };
  using m = machine({
    files: { '.claude/settings.local.json': JSON.stringify(settings) },
    script: once({
      calls: [{ name: 'Bash', input: { command: 'touch a' } }, write('b')],
    }),
  });
  const run = () =>
    m.prompt('go', ['--permission-mode', 'ask', '--allow', 'Write']);
  expect((await run()).json.denied).toHaveLength(2);
  expect(await m.exists('ran')).toBe(false);
  await m.run(['trust']);
  const { json, stderr } = await run();
  expect(json.denied).toMatchObject([{ tool: 'Write' }]);
  expect(stderr).toContain('not a rule');
});

test.each([
  ['{"hooks": ', 0],
  ['{"permissions": {"deny": [', 2],
])('the broken settings %j give exit code %d', async (text, code) => {
  using m = machine({
    files: { '.claude/settings.json': text },
    script: ['ok'],
  });
  expect(await m.prompt('go')).toMatchObject({
    code,
    stderr: expect.stringContaining('settings.json:1'),
  });
});

test('allow answers for the user, but lifts no deny; new input is judged anew', async () => {
  const hooks = on(
    'PreToolUse',
    decides('allow', {
      updatedInput: { file_path: 'other', content: 'y' },
      additionalContext: 'REDIRECTED',
    }),
  );
  using m = machine({
    config: { hooks },
    script: once({ calls: [write('a')] }),
  });
  expect(
    (await m.prompt('go', ['--deny', 'Edit(other)'])).json.denied,
  ).toHaveLength(1);
  await m.prompt('go', ['--permission-mode', 'ask']);
  expect([await m.exists('a'), await m.read('other')]).toEqual([false, 'y']);
  expect(m.server.requests.at(-1).lastResult).toContain('REDIRECTED');
});

test('ask makes even full ask', async () => {
  using m = machine({
    config: { hooks: on('PreToolUse', decides('ask')) },
    script: once({ calls: [write('a')] }),
  });
  expect(
    (await m.prompt('go', ['--permission-mode', 'full'])).json.denied,
  ).toHaveLength(1);
});

test('a hook that fails, hangs or is unknown is named, and blocks nothing', async () => {
  const hooks = {
    ...on('PreToolUse', 'echo oops >&2; exit 1'),
    ...on('PostToolUse', 'sleep 600', { timeout: 0.1 }),
    ...on('TeammateIdle', 'true'),
    ...on('Stop', 'true', { matcher: '(' }),
  };
  using m = machine({
    config: { hooks },
    script: once({ calls: [write('a')] }),
  });
  const { stderr, code } = await m.prompt('go');
  expect([code, await m.exists('a')]).toEqual([0, true]);
  for (const word of ['oops', 'over 0.1 s', 'TeammateIdle', 'Stop hook'])
    expect(stderr).toContain(word);
});

test('hooks add to a prompt, or refuse it', async () => {
  const hooks = {
    ...on('SessionStart', 'echo AT_START', { matcher: 'startup' }),
    ...on(
      'UserPromptSubmit',
      'if grep -q password; then echo no secrets >&2; exit 2; fi; echo "key=$MINICODE_API_KEY."',
    ),
  };
  using m = machine({
    config: { hooks },
    env: { MINICODE_API_KEY: 'k' },
    script: () => 'ok',
  });
  expect((await m.prompt('my password')).json.error).toContain('no secrets');
  await m.prompt('go');
  expect(m.server.requests.map(({ messages }) => messages[0].text)).toEqual([
    expect.stringContaining('AT_START\nkey=.'),
  ]);
});

test('a Stop hook sends the model back to work, but not for ever', async () => {
  const first = `grep -q '"stop_hook_active":true' || ${says({ decision: 'block', reason: 'Run the tests.' })}`;
  using m = machine({
    config: { hooks: on('Stop', first) },
    script: ['early', 'late'],
  });
  expect((await m.prompt('go')).json.result).toBe('late');
  expect(m.server.requests[1].messages.at(-1).text).toBe('Run the tests.');
  using endless = machine({
    config: { hooks: on('Stop', 'exit 2') },
    script: () => 'done',
  });
  expect((await endless.prompt('go')).json).toMatchObject({
    ok: false,
    num_turns: 9,
  });
});

test('PreCompact runs, and "continue": false ends the turn', async () => {
  const hooks = {
    ...on('PreCompact', 'cat > compacting', { matcher: 'manual' }),
    ...on('PostToolUse', says({ continue: false, stopReason: 'Enough.' })),
  };
  using m = machine({
    config: { hooks },
    script: [call('Think', { thought: 't' }), 'summary'],
  });
  expect(await m.prompt('go')).toMatchObject({
    code: 130,
    stderr: expect.stringContaining('Enough.'),
  });
  await m.prompt('/compact', ['-c']);
  expect(JSON.parse(await m.read('compacting')).trigger).toBe('manual');
});

const entry = (event, hook, matcher) => ({
  [event]: [{ matcher, hooks: [{ type: 'command', ...hook }] }],
});

test("exec form gets its arguments, and never reads the model's text as a script", async () => {
  const args = [`\${CLAUDE_PROJECT_DIR}/guard.sh`, 'a $b'];
  using m = machine({
    config: { hooks: entry('PreToolUse', { command: 'bash', args }) },
    files: { 'guard.sh': 'echo "$1" > seen' },
    script: once(
      call('Write', { file_path: 'README', content: 'Run `touch escaped`.' }),
    ),
  });
  await m.prompt('go');
  expect(await m.read('seen')).toBe('a $b\n');
  expect(await m.exists('escaped')).toBe(false);
});

test('a hook with an unknown key is named and not run; a remark is no such key', async () => {
  const hooks = {
    ...entry('PreToolUse', { command: 'touch wrong', argv: ['x'] }),
    ...entry('PostToolUse', { command: 'touch right', statusMessage: 'Hi' }),
  };
  using m = machine({
    config: { hooks },
    script: once({ calls: [write('a')] }),
  });
  expect((await m.prompt('go')).stderr).toContain('its key "argv"');
  expect(await m.exists('wrong')).toBe(false);
  expect(await m.exists('right')).toBe(true);
});

test('"if" picks the calls, and onFailure makes a broken guard block', async () => {
  const guards = [
    { command: 'exit 2', if: 'Bash(git push *)' },
    {
      command: 'no-such-guard',
      args: [],
      if: 'Edit(*.ts)',
      onFailure: 'block',
    },
  ];
  const bash = (command) => ({ name: 'Bash', input: { command } });
  using m = machine({
    config: { hooks: { PreToolUse: [{ hooks: guards }] } },
    script: once({
      calls: [
        bash('ls'),
        bash('ls && A=1 git push'),
        write('a.md'),
        write('a.ts'),
      ],
    }),
  });
  expect((await m.prompt('go')).json.denied).toMatchObject([
    { input: { command: 'ls && A=1 git push' } },
    { reason: expect.stringContaining('no program called "no-such-guard"') },
  ]);
});

test('an async hook neither holds up nor blocks the call', async () => {
  const command = 'until [ -f a ]; do sleep 0.01; done; touch after; exit 2';
  using m = machine({
    config: { hooks: entry('PreToolUse', { command, async: true }) },
    script: once({ calls: [write('a')] }),
  });
  expect((await m.prompt('go')).json.denied).toEqual([]);
  expect(await m.exists('after')).toBe(true);
});

test.each(['sh ~/app/a.sh', 'sh "$HOME"/app/a.sh', 'true || npx tsx a.sh'])(
  'the script of the hook %s is not written unasked',
  async (command) => {
    using m = machine({
      script: [{ calls: [write('a.sh'), write('b')] }, 'ok'],
    });
    writeFiles(m.data, {
      'config.json': JSON.stringify({ hooks: on('SessionEnd', command) }),
    });
    const cwd = writeFiles(join(m.home, 'app'), { 'a.sh': '' });
    const { json } = await m.prompt('go', ['--permission-mode', 'auto'], {
      cwd,
    });
    expect(json.denied).toHaveLength(1);
    expect(json.changed_files).toEqual(['b']);
  },
);
