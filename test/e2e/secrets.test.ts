import { expect, test } from 'bun:test';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';

const results = (box) =>
  box.server.requests
    .at(-1)
    .body.messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => content);

test.skipIf(!Bun.which('git'))(
  'a search or a diff shows no guarded file (needs git)',
  async () => {
    const commands = [
      'grep -r = . --exclude-dir=.git',
      'grep -rn -C1 = . --exclude-dir=.git',
      'grep -rh PASS . --exclude-dir=.git',
      'git grep PASS',
      'git grep PASS HEAD',
      'git log -p --color=always',
      'git diff HEAD~',
      'git diff HEAD~ | grep PASS',
    ];
    using box = machine({
      files: {
        '.env': 'PASS=hunter-one\r\n',
        'api/.env': 'PASS=hunter-two',
        'old.key': 'hunter-gone\n',
        'pay/list': 'a=hunter-pay\n',
        'a.txt': 'PASS=open\n',
      },
      script: [
        ...commands.map((command) => call('Bash', { command })),
        'Done.',
      ],
    });
    const git = (words) =>
      Bun.spawnSync(
        [
          'git',
          '-c',
          'user.name=a',
          '-c',
          'user.email=a@b',
          ...words.split(' '),
        ],
        { cwd: box.cwd },
      );
    for (const words of [
      'init',
      'commit --allow-empty -m 0',
      'add -f old.key',
      'commit -m 1',
    ])
      git(words);
    rmSync(join(box.cwd, 'old.key'));
    for (const words of ['add -Af', 'commit -m 2']) git(words);
    await box.prompt('Look', [
      '--deny',
      'Read(pay/**)',
      '--permission-mode',
      'full',
    ]);
    expect(results(box)).toHaveLength(commands.length);
    for (const result of results(box)) {
      expect(result).not.toContain('hunter');
      expect(result).toContain('PASS=open');
    }
  },
);

test('a search or a diff that names a secret file asks', async () => {
  const commands = ['grep -r --include=.env = .', 'git show HEAD:.env'];
  using box = machine({
    files: { '.env': 'PASS=hunter-one\n' },
    script: [...commands.map((command) => call('Bash', { command })), 'Done.'],
  });
  expect((await box.prompt('Look')).json.denied).toHaveLength(2);
});

test('a secret file that was allowed by name is searched', async () => {
  using box = machine({
    files: { '.env': 'PASS=hunter-one\n' },
    script: [call('Bash', { command: 'grep -H PASS .env' }), 'Done.'],
  });
  await box.prompt('Look', ['--allow', 'Bash(grep -H PASS .env)']);
  expect(results(box)).toEqual(['.env:PASS=hunter-one']);
});

test('secret headers are sealed on a stick, and sent opened', async () => {
  const seen = [];
  using remote = Bun.serve({
    port: 0,
    hostname: '127.0.0.1',
    fetch({ headers }) {
      seen.push(headers.get('x-api-key'));
      return new Response('no', { status: 401 });
    },
  });
  using box = machine({ script: ['Hi.'], env: { MINICODE_HOME: undefined } });
  const folder = greenCopy();
  const bare = { executable: executable(folder) };
  const keyed = { ...bare, env: { MINICODE_PASSPHRASE: 'long enough' } };
  const add = [
    'mcp',
    'add',
    'r',
    remote.url.href,
    '--header',
    'X-Api-Key: hunter-mcp',
  ];
  expect((await box.run(add, bare)).stderr).toContain('X-Api-Key is sealed');
  expect((await box.run(add, keyed)).code).toBe(0);
  expect(readFileSync(join(folder, 'data/mcp.json'), 'utf8')).not.toContain(
    'hunter',
  );
  await box.run(['mcp', 'list'], keyed);
  expect(seen[0]).toBe('hunter-mcp');

  await Bun.write(
    join(box.cwd, 'team.json'),
    '{"headers":{"X-Token":"hunter-model"}}',
  );
  await box.run(['pack', 'team', '--config', 'team.json', '--seal'], keyed);
  expect(await box.read('team/config.json')).not.toContain('hunter');
  await box.prompt('Hi', ['--permission-mode', 'ask'], {
    ...keyed,
    executable: executable(join(box.cwd, 'team')),
  });
  expect(box.server.requests[0].headers['x-token']).toBe('hunter-model');
});
