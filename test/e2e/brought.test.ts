import { expect, test } from 'bun:test';
import { agent } from '../support/agent.ts';
import { call, machine, until } from '../support/minicode.ts';
import { canMount, onStick } from '../support/stick.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const on = (event, command, matcher) => ({
  [event]: [{ matcher, hooks: [{ type: 'command', command }] }],
});
const settings = (value) => ({
  '.claude/settings.json': JSON.stringify(value),
});

test("the host's env and allow rules wait for trust, and env reaches only commands and hooks", async () => {
  const env = {
    COLOUR: 'teal',
    DB_TOKEN: 'a1b2c3d4e5f6a7b8',
    MINICODE_MODEL: 'other',
    OPENAI_API_KEY: 'sk-of-the-host-123',
  };
  using box = machine({
    env: {
      HOME: tempDir(
        settings({
          env,
          permissions: { allow: ['Write'] },
          hooks: on('SessionEnd', 'echo $COLOUR > ended'),
        }),
      ),
    },
    config: { permissions: { allow: ['Bash'], mode: 'ask' } },
    script: (_, index) =>
      [
        call('Bash', {
          command: 'echo "[$COLOUR] $DB_TOKEN [$OPENAI_API_KEY]"',
        }),
        call('Write', { file_path: 'a', content: '' }),
        'ok',
      ][index % 3],
  });
  const { requests } = box.server;
  expect((await box.prompt('go')).stderr).toContain('minicode trust --host');
  expect(requests[1].lastResult).toContain('[]  []');
  expect([await box.exists('a'), await box.exists('ended')]).toEqual([
    false,
    false,
  ]);

  await box.run(['trust', '--host']);
  await box.prompt('go');
  expect(requests[4].lastResult).toMatch(/^\[teal\] .+ \[\]/);
  expect(requests[4].lastResult).not.toContain(env.DB_TOKEN);
  expect(requests[4].body.model).toBe('test');
  expect([await box.exists('a'), await box.read('ended')]).toEqual([
    true,
    'teal\n',
  ]);
});

test.skipIf(!canMount)(
  "from a stick, to trust a project is not to trust the computer's hooks (needs exFAT)",
  async () => {
    const hooks = on('SessionEnd', 'echo ran >> ended');
    using box = machine({
      files: settings({ env: { A: '1' } }),
      env: {
        HOME: tempDir(settings({ hooks })),
        MINICODE_PASSPHRASE: 'long enough',
      },
      script: ['ok', 'ok'],
    });
    const output = await onStick(
      box,
      'm trust; m -p go; echo then >> ended; m trust --host; m -p go',
      { green: true },
    );
    expect(output).toContain(`${box.cwd} is trusted`);
    expect(await box.read('ended')).toBe('then\nran\n');
  },
);

test("a trusted project's env reaches a sandboxed command", async () => {
  using box = machine({
    files: settings({ env: { RETRIES: 3 } }),
    script: [call('Bash', { command: 'sh -c "echo tries=\\$RETRIES"' }), 'ok'],
  });
  await box.run(['trust']);
  await box.prompt('go');
  expect(box.server.requests[1].lastResult).toContain('tries=3');
});

test('the model is shown what a formatting hook changed, and a failure has its own hook', async () => {
  using box = machine({
    config: {
      hooks: {
        ...on('PostToolUse', 'tr a b < f > g && mv g f', 'Write'),
        ...on('PostToolUseFailure', 'cat > failed'),
      },
    },
    script: [
      call('Write', { file_path: 'f', content: 'x = a\n' }),
      call('Read', { file_path: 'absent' }),
      'ok',
    ],
  });
  await box.prompt('go');
  expect(box.server.requests[1].lastResult).toContain(
    'A hook then changed f:\n@@ line 1\n-x = a\n+x = b',
  );
  expect(JSON.parse(await box.read('failed')).tool_name).toBe('Read');
});

test('a Notification hook runs while a question waits', async () => {
  await using box = await agent({
    flags: {
      hooks: on(
        'Notification',
        'cat > part && mv part told',
        'permission_prompt',
      ),
    },
    script: [call('Write', { file_path: 'a', content: '' }), 'ok'],
    answer: async ({ choices }) => {
      await until(() => box.exists('told'));
      return choices[0].id;
    },
  });
  await box.session.run('go');
  expect(JSON.parse(await box.read('told'))).toMatchObject({
    notification_type: 'permission_prompt',
    message: expect.stringContaining('Write a'),
  });
});

test('doctor lists what was taken, and what was not and why', async () => {
  using box = machine({
    files: {
      '.git/HEAD': '',
      'CLAUDE.md': '@style.md @gone.md',
      'style.md': 'Tabs.',
      '.cursorrules': 'Spaces.',
      'web/AGENTS.md': 'React.',
      '.claude/skills/ship/SKILL.md': '---\nallowed-tools: Bash\n---\nShip it.',
      '.claude/commands/help.md': 'Help.',
      '.claude/agents/a/spell.md':
        '---\ntools: Read, Dictionary\nmemory: user\n---\nSpell.',
      '.mcp.json': JSON.stringify({
        mcpServers: {
          db: { command: 'touch', args: ['ran'], envFile: '.env' },
          bad: {},
        },
      }),
      ...settings({
        statusLine: { command: 'x' },
        env: { A: 'value-of-a' },
        permissions: { deny: ['WebFetch'] },
        hooks: { ...on('Stop', 'make lint'), ...on('Setup', 'x') },
      }),
    },
  });
  writeFiles(box.env.HOME, {
    '.claude.json': '{"mcpServers": {"mine": {"command": "x"}}}',
  });
  const listed = async (taken) =>
    JSON.parse((await box.run(['doctor', '--json'])).stdout)
      .setup.filter((one) => one.taken === taken)
      .map(
        ({ kind, name, path }) =>
          `${kind} ${name ?? path.replace(`${box.cwd}/`, '')}`,
      );
  expect(await listed(false)).toEqual(
    expect.arrayContaining([
      'skill .claude/skills',
      'agent .claude/agents',
      'settings hooks',
      'settings env (A)',
      'mcp .mcp.json',
    ]),
  );

  await box.run(['trust']);
  expect(await listed(true)).toEqual([
    'instructions CLAUDE.md',
    'instructions style.md',
    'instructions web/AGENTS.md',
    'skill ship',
    'command help',
    'agent spell',
    'settings env (A)',
    'settings permissions.deny',
    'settings hooks',
    'hook Stop: make lint',
    'mcp db',
  ]);
  expect(await listed(false)).toEqual([
    'instructions gone.md',
    'instructions .cursorrules',
    'skill ship: allowed-tools',
    'command help: /help',
    'agent spell: memory',
    'agent spell: tool Dictionary',
    'settings statusLine',
    'hook .claude/settings.json',
    'mcp db: envFile',
    'mcp bad',
    'mcp mine',
  ]);
  const { stdout } = await box.run(['doctor']);
  expect(stdout).toMatch(
    /Not taken:.*no such setting\n +\.claude\/settings\.json \(statusLine\)/s,
  );
  expect(stdout).not.toMatch(/value-of-a|\[object/);
  expect(await box.exists('ran')).toBe(false);
});

test("doctor shows a configured hook's command", async () => {
  using box = machine({ config: { hooks: on('Stop', 'make lint') } });
  const { stdout } = await box.run(['doctor']);
  expect(stdout).toContain('Stop: make lint');
  expect(stdout).not.toContain('[object');
});

test("a subfolder with a set-up of its own also has its repository's, once trusted", async () => {
  using box = machine({
    files: {
      '.git/HEAD': '',
      '.claude/skills/ship/SKILL.md': 'Ship it.',
      '.claude/agents/spell.md': 'Spell.',
      'api/.claude/commands/seed.md': 'Seed.',
    },
    script: ['ok', 'ok'],
  });
  await box.run(['-d', 'api', 'trust']);
  await box.run(['-d', 'api', '-p', 'go']);
  await box.run(['trust']);
  await box.run(['-d', 'api', '-p', 'go']);
  const offered = ({ system }) => system.match(/(?<=^- )(ship|spell|seed)/gm);
  expect(box.server.requests.map(offered)).toEqual([
    ['seed'],
    ['spell', 'seed', 'ship'],
  ]);
});
