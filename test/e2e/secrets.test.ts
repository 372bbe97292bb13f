import { expect, test } from 'bun:test';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  call,
  executable,
  greenCopy,
  machine,
  until,
} from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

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
  const folder = greenCopy({ 'data/unsealed': '' });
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
  const pack = ['pack', 'team', '--config', 'team.json', '--seal'];
  const weak = {
    ...keyed,
    env: { ...keyed.env, MINICODE_PASSPHRASE: '1234567' },
  };
  expect((await box.run(pack, weak)).stderr).toContain('at least 8');
  await box.run(pack, keyed);
  expect(await box.read('team/config.json')).not.toContain('hunter');
  await box.prompt('Hi', ['--permission-mode', 'ask'], {
    ...keyed,
    executable: executable(join(box.cwd, 'team')),
  });
  expect(box.server.requests[0].headers['x-token']).toBe('hunter-model');
});

test.each(process.platform === 'linux' ? ['auto', 'off'] : ['off'])(
  'with the sandbox %s, a script loads secrets and the model sees none',
  async (sandbox) => {
    using box = machine({
      config: { sandbox },
      env: { GITHUB_TOKEN: 'hunter-variable' },
      files: {
        '.env': 'API_KEY=hunter-one\nMODE=testing\n',
        '.env.example': 'API_KEY=\nMODE=testing\n',
        'api/.env.local': Buffer.from('\ufeffPASS=hunter-two\r\n', 'utf16le'),
        'a.sh':
          '. ./.env; [ $API_KEY = hunter-one ] && echo loaded; cat .env; echo $API_KEY hunter-two $GITHUB_TOKEN',
        'long.sh': 'yes "$(cat .env)" | head -6000',
      },
      script: [
        call('Bash', { command: 'sh a.sh' }),
        call('Bash', { command: 'sh long.sh' }),
        call('Write', { file_path: 'b', content: '[secret value hidden]' }),
        'Done.',
      ],
    });
    await box.prompt('Go', sandbox === 'off' ? ['--allow', 'Bash(sh *)'] : []);
    const [short, long, write] = results(box);
    expect(short.replaceAll('[secret value hidden]', '#')).toBe(
      'loaded\nAPI_KEY=#\nMODE=testing\n# # #',
    );
    const spilled = readFileSync(/all is in (\S+)\]/.exec(long)[1], 'utf8');
    expect(spilled).toContain('MODE=testing');
    expect(spilled + long).not.toContain('hunter');
    expect(write).toContain('cannot see');
  },
);

test('keys written by hand on a stick are sealed, and still sent', async () => {
  const seen = [];
  using remote = Bun.serve({
    port: 0,
    hostname: '127.0.0.1',
    fetch({ url }) {
      seen.push(new URL(url).search);
      return new Response('no', { status: 404 });
    },
  });
  using box = machine({
    script: ['1', '2', '3'],
    env: { MINICODE_HOME: undefined, MINICODE_BASE_URL: undefined },
  });
  const folder = greenCopy({
    'data/config.json': `// mine\n{ "api_key": "hunter-by-hand", "baseUrl": "${box.server.url}?key=hunter-url" }`,
    'data/mcp.json': `{"mcpServers":{"r":{"url":"${remote.url}?token=hunter-mcp"}}}`,
  });
  const bare = { executable: executable(folder) };
  const keyed = { ...bare, env: { MINICODE_PASSPHRASE: 'long enough' } };
  const stored = (name) => readFileSync(join(folder, 'data', name), 'utf8');
  expect((await box.prompt('Hi', [], bare)).stderr).toContain('holds a key');
  expect((await box.prompt('Hi', [], keyed)).stderr).toContain('now sealed');
  expect(stored('config.json')).toStartWith('// mine\n{ "api_key": "sealed:');
  expect(stored('config.json') + stored('mcp.json')).not.toContain('hunter');

  expect((await box.prompt('Hi', [], keyed)).json.result).toBe('3');
  expect(box.server.requests[2].headers.authorization).toBe(
    'Bearer hunter-by-hand',
  );
  seen.length = 0;
  await box.run(['mcp', 'list'], keyed);
  expect(seen[0]).toBe('?token=hunter-mcp');
});

test.skipIf(process.platform === 'win32')(
  'the terminal UI seals a key in arguments, and asks for it at the next start (POSIX)',
  async () => {
    using box = machine({ script: [], env: { MINICODE_HOME: undefined } });
    const args = ['-c', 'echo "$1" > given', '--token', 'hunter-argument'];
    const folder = greenCopy({
      'data/mcp.json': JSON.stringify({
        mcpServers: { a: { command: 'sh', args } },
      }),
    });
    for (const questions of [['New passphrase', 'again'], ['Passphrase']]) {
      rmSync(join(box.cwd, 'given'), { force: true });
      await using ui = terminal(box, [], { program: executable(folder) });
      for (const question of questions) {
        await ui.waitFor(question);
        ui.type('long enough\r');
      }
      await until(async () => (await box.exists('given')) && box.read('given'));
      expect(await box.read('given')).toBe('hunter-argument\n');
      const stored = readFileSync(join(folder, 'data/mcp.json'), 'utf8');
      expect(stored).not.toContain('hunter');
    }
  },
);

test('far and long secret files are hidden, and ordinary text is not', async () => {
  const ordinary = 'PORT=3000\nsha256WithRSAEncryption';
  const commands = [
    'grep -rh ZED .',
    'grep . notes',
    'echo "[secret value hidden]" > saved',
  ];
  using box = machine({
    files: {
      'a/b/c/d/e/.env': 'ZED=hunter-deep\n',
      'long/.env': `${'# padding\n'.repeat(30_000)}ZED=hunter-late\n`,
      '.env': 'PORT=3000\n',
      'test.pem':
        'sha256WithRSAEncryption\n-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\nZEDhunter\n-----END PRIVATE KEY-----\n',
      notes: ordinary,
    },
    script: [...commands.map((command) => call('Bash', { command })), 'Done.'],
  });
  await box.prompt('Look', ['--permission-mode', 'full']);
  const [found, notes] = results(box);
  expect(found).toContain('hidden');
  expect(found).not.toContain('hunter');
  expect(notes).toBe(ordinary);
  expect(await box.exists('saved')).toBe(false);
});

test("sealing keeps a file's encoding and dummies, and spares a broken file", async () => {
  using box = machine({
    script: ['1', '2'],
    env: { MINICODE_HOME: undefined },
  });
  const config =
    '\ufeff// 注释\r\n{"apiKey":"hunter-by-hand","providers":{"a":{"apiKey":"EMPTY"},"b":{"apiKey":"sk-no-key-required"}}}';
  const broken = '{"mcpServers":{"a":{"env":{"TOKEN":"abc, \n"B":"c"}}}}';
  const folder = greenCopy({
    'data/config.json': Buffer.from(config, 'utf16le'),
    'data/mcp.json': broken,
  });
  const after = async (MINICODE_PASSPHRASE) => {
    const env = { MINICODE_PASSPHRASE };
    await box.prompt('Hi', [], { executable: executable(folder), env });
    return readFileSync(join(folder, 'data/config.json'), 'utf16le');
  };
  expect(await after('short')).toBe(config);
  expect((await after('long enough')).replace(/sealed:v1:[\w-]+/, '#')).toBe(
    config.replace('hunter-by-hand', '#'),
  );
  expect(readFileSync(join(folder, 'data/mcp.json'), 'utf8')).toBe(broken);
});

test.skipIf(process.platform === 'win32')(
  'the terminal UI starts though sealing is declined (POSIX)',
  async () => {
    using box = machine({ script: [], env: { MINICODE_HOME: undefined } });
    const config = '{"apiKey":"hunter-by-hand"}';
    const folder = greenCopy({ 'data/config.json': config });
    await using ui = terminal(box, [], { program: executable(folder) });
    await ui.waitFor('New passphrase');
    ui.type('\x1b');
    await ui.waitFor('whoever');
    expect(readFileSync(join(folder, 'data/config.json'), 'utf8')).toBe(config);
  },
);

test.each(['prod.env', '.env-local', '.env_prod', '.dev.vars'])(
  '%s is kept from the model as .env is',
  async (name) => {
    using box = machine({
      files: {
        [name]: 'API_TOKEN=hunter-one\n',
        [`a/b/c/d/e/${name}`]: 'API_TOKEN=hunter-deep\n',
        'show.sh': `cat ${name}\n`,
        'notes.txt': 'API_TOKEN is set elsewhere\n',
      },
      script: [
        call('Read', { file_path: name }),
        call('Grep', { pattern: 'API_TOKEN', output_mode: 'content' }),
        call('Bash', { command: 'sh show.sh' }),
        call('Bash', { command: 'grep -rh API_TOKEN .' }),
        'Done.',
      ],
    });
    await box.prompt('Look', ['--allow', 'Bash(sh show.sh)']);
    const [read, grep, script, sweep] = results(box);
    expect(read).toContain('may hold secrets');
    expect(script).toContain('API_TOKEN=[secret value hidden]');
    for (const search of [grep, sweep]) expect(search).toContain('elsewhere');
    expect(results(box).join()).not.toContain('hunter');
  },
);

const KEY = 'k7Qx9-deep-Zr42';
const MASKED = '[secret value hidden]';

test.each([0, 400])(
  'a deep secret is masked in every result, among %d other folders',
  async (folders) => {
    const others = Array.from({ length: folders }, (_, n) => [`f${n}/a`, '']);
    using box = machine({
      files: {
        ...Object.fromEntries(others),
        'a/b/c/d/e/f/.env': `API_KEY=${KEY}\n`,
        'build/config.js': `const key = '${KEY}';\n`,
      },
      script: [
        call('Read', { file_path: 'build/config.js' }),
        call('Grep', { pattern: 'const key' }),
        call('Bash', { command: 'cat build/config.js' }),
        call('Edit', {
          file_path: 'build/config.js',
          old_string: 'const keys = 1',
          new_string: 'x',
        }),
        'Done.',
      ],
    });
    await box.prompt('look at @build/config.js');
    for (const result of results(box)) expect(result).toContain(MASKED);
    expect(JSON.stringify(box.server.requests)).not.toContain(KEY);
  },
);

test('a line with a masked secret can be edited, and keeps the secret', async () => {
  const edit = (old_string, new_string) =>
    call('Edit', { file_path: 'c.js', old_string, new_string });
  using box = machine({
    files: {
      '.env': `API_KEY=${KEY}\nDB_PASSWORD=pw-93kd81\n`,
      'c.js': `connect('${KEY}', 'pw-93kd81', 80);\nrun();\n`,
    },
    script: [
      edit(`'${MASKED}', '${MASKED}', 80`, `'${MASKED}', '${MASKED}', 443`),
      edit('run()', `run('${MASKED}')`),
      edit(`'${MASKED}'`, `"${MASKED}"`),
      call('Write', { file_path: 'd.js', content: MASKED }),
      'Done.',
    ],
  });
  await box.prompt('go');
  expect(await box.read('c.js')).toBe(
    `connect('${KEY}', 'pw-93kd81', 443);\nrun();\n`,
  );
  expect(await box.exists('d.js')).toBe(false);
  expect(results(box).slice(1).join()).not.toContain('Edited');
});

test('a value is masked wherever its file lies, and however late in it', async () => {
  const others = Array.from({ length: 250 }, (_, n) => [`f${n}/a`, '']);
  const added = tempDir({
    ...Object.fromEntries(others),
    'a/b/.env': 'TOKEN=hunter-added\n',
    'a/b/.kube/config': 'users:\n- user:\n    token: hunter-kube\n',
  });
  const padding = Array.from({ length: 30_000 }, (_, n) => `SETTING_${n}=a\n`);
  using box = machine({
    files: {
      '.git/HEAD': '',
      'api/.env': 'TOKEN=hunter-sibling\n',
      'web/.env': `${padding.join('')}TOKEN=hunter-late\n`,
      'web/.aws/credentials': 'aws_secret_access_key = hunter-aws\n',
      'web/log':
        'hunter-added hunter-kube hunter-sibling hunter-late hunter-aws',
    },
    script: [
      call('Read', { file_path: 'log' }),
      call('Bash', { command: 'cat log' }),
      'Done.',
    ],
  });
  await box.prompt('go', ['-d', 'web', '--add-dir', added]);
  const hidden = Array(5).fill(MASKED).join(' ');
  expect(results(box).map((one) => one.includes(hidden))).toEqual([true, true]);
});
