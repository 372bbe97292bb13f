import { describe, expect, test } from 'bun:test';
import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../src/platform/free-port.ts';
import { executable, machine, until } from '../support/minicode.ts';
import { driven, MACHINES, service } from '../support/sandbox.ts';
import { tempDir } from '../support/temp.ts';

const IDENTITY =
  'git config --global user.name Ada; git config --global user.email a@b.test';
const REPOSITORY = `${IDENTITY}; git init -q -b main; git add -A; git commit -q --allow-empty -m one`;
const FAILED = '[Exit code';
const running = (mark) => Bun.spawnSync(['pgrep', '-f', mark]).success;
const serve = (port, host = '0.0.0.0') =>
  `python3 -u -m http.server -b ${host} ${port}`;

async function startServer(m, port, host) {
  const started = await m.bash(serve(port, host), { run_in_background: true });
  await m.bash(
    `until curl -s localhost:${port} >/dev/null; do sleep 0.02; done`,
    { timeout: 20_000 },
  );
  return /bash_\d+/.exec(started)[0];
}

describe.each(MACHINES)('$name', (setup) => {
  const { shared } = setup;
  // An imitated kernel changes nothing about git, and strace makes git slow.
  const gitTest = setup.wrap[0] === 'strace' ? () => {} : test;

  test('commands write only to the project and temp folders, and the home folder is closed', async () => {
    await using m = driven({
      ...setup,
      config: { apiKey: 'sk-secret' },
      files: {
        'read.sh': 'cat ~/Documents/tax.txt ~/.m2/settings.xml ~/.ssh/id',
      },
      prepare: `cd; mkdir -p Documents .m2 .ssh .cargo/bin .agents/skills
        for f in Documents/tax.txt .m2/settings.xml .ssh/id; do echo PRIVATE > $f; done
        echo tool > .cargo/bin/tool; echo skill > .agents/skills/a
        printf 'registry=https://me:PRIVATE@mirror.test/\n//mirror.test/:_authToken=PRIVATE\n' > .npmrc
        ${IDENTITY}; git config --global http.extraHeader PRIVATE`,
    });
    const temp = await m.bash('touch a && mv a $TMPDIR && echo $TMPDIR');
    expect(existsSync(join(temp, 'a'))).toBe(true);
    const read = await m.bash('sh read.sh');
    expect(read).not.toContain('PRIVATE');
    expect(read).toContain('The sandbox hides');
    expect(await m.bash('cat ~/Documents/tax.txt')).toContain(
      `--allow-read ${m.home}/Documents/tax.txt`,
    );
    for (const path of [
      `${m.data}/config.json`,
      `/proc/${process.pid}/environ`,
    ]) {
      expect(await m.bash(`p=${path}; cat $p || ln $p link`)).toContain(FAILED);
    }
    expect(await m.bash('cat ~/.cargo/bin/tool ~/.agents/skills/a')).toBe(
      'tool\nskill',
    );
    const settings = await m.bash(
      'git config --global -l; cat $npm_config_userconfig',
    );
    expect(settings).toContain('user.name=Ada');
    expect(settings).toContain('registry=https://mirror.test/');
    expect(settings).not.toContain('PRIVATE');

    const tool = join(m.home, '.cargo/bin/tool');
    const before = statSync(tool).ctimeMs;
    for (const verb of [
      'echo >',
      'truncate -s0',
      'rm',
      'chmod 777',
      'touch -d 2001-01-01',
    ])
      expect(await m.bash(`${verb} ${tool}`)).toContain(
        `--allow-write ${m.home}/.cargo/bin`,
      );
    expect(await m.bash(`ln -s ${tool} link; chmod 777 link`)).toContain(
      FAILED,
    );
    expect(statSync(tool).ctimeMs).toBe(before);
    expect(await m.bash('touch ~/new')).toContain(
      'The sandbox allows no writing',
    );
    expect(await m.bash('touch 中 && chmod 700 中 && cp -a 中 $TMPDIR')).toBe(
      '(no output)',
    );
    if (!shared) {
      const name = `/tmp/x-${process.pid}.log`;
      expect(await m.bash(`echo hi > ${name}; cat ${name}`)).toBe('hi');
      expect(existsSync(name)).toBe(false);
    }
    await m.end();
    expect(existsSync(temp)).toBe(false);
  });

  test('folders open by flag, and credentials in them stay hidden', async () => {
    await using m = driven({
      ...setup,
      prepare:
        'cd; mkdir -p out lib .config/gh .config/app; echo PRIVATE > .config/gh/t; echo plain > .config/app/t; cd lib; git init -q',
      args: [
        '--allow-read',
        '~/.config',
        '--allow-write',
        '~/out',
        '--add-dir',
        '~/lib',
      ],
    });
    expect(await m.bash('cat ~/.config/app/t; touch ~/out/a ~/lib/a')).toBe(
      'plain',
    );
    expect(await m.bash('cd ~/.config; cat */t; touch b')).not.toContain(
      'PRIVATE',
    );
    expect(readdirSync(join(m.home, '.config')).sort()).toEqual(['app', 'gh']);
    await m.use('Write', { file_path: '~/lib/b', content: 'x' });
    await m.bash('cd ~/lib; echo x > .git/hooks/pre-commit');
    expect(
      m.outside('ls ~/lib ~/out; ls ~/lib/.git/hooks | grep -v sample || true'),
    ).toMatch(/a\nb\n.*a$/s);
  });

  test('a clone inside the project gets no hook or program setting, but can be moved and removed', async () => {
    await using m = driven({
      ...setup,
      prepare:
        'mkdir -p libs/a; cd libs/a; git init -q; echo mine > .git/hooks/pre-push',
    });
    const hooks = () =>
      m.outside('cd libs/a/.git/hooks; grep . $(ls | grep -v sample)');
    const said = await m.bash(
      `cd libs/a; echo x > .git/hooks/pre-commit; echo x > .git/hooks/pre-push; printf '[core]\\nfsmonitor = x\\n' >> .git/config`,
    );
    expect(said).toContain('libs/a/.git/config');
    expect(hooks()).toBe('mine');
    expect(m.outside('cat libs/a/.git/config')).not.toContain('fsmonitor');

    await m.bash('mv libs/a libs/b');
    await m.bash('echo x > libs/b/.git/hooks/pre-commit; mv libs/b libs/a');
    expect(hooks()).toBe('mine');
    await m.bash(`python3 -c "import shutil; shutil.rmtree('libs/a')"`);
    expect(m.outside('ls -A libs')).toBe('');

    m.outside('git init -q ~/other; echo theirs > ~/other/.git/hooks/pre-push');
    await m.bash(`ln -s ${m.home}/other libs/a`);
    expect(hooks()).toBe('theirs');
  });

  test("the user's services are out of reach until their port is allowed, and tests can listen", async () => {
    using closed = service();
    using open = service();
    const folder = mkdtempSync('/var/cache/minicode-test-');
    using _ = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
    using socket = service({ unix: join(folder, 'socket') });
    for (const path of [folder, join(folder, 'socket')]) chmodSync(path, 0o777);
    const own = `import socket, os
for family, address in ((socket.AF_INET, ('127.0.0.1', 0)), (socket.AF_UNIX, os.environ['TMPDIR'] + '/s')):
    server = socket.socket(family); server.bind(address); server.listen()
    client = socket.socket(family); client.settimeout(5); client.connect(server.getsockname())
    client.send(b'ok'); print(server.accept()[0].recv(2).decode())
print(len(socket.if_nameindex()) > 0)`;
    await using m = driven({
      ...setup,
      sandbox: { allowPorts: [open.port] },
      files: { 'own.py': own },
    });
    expect(await m.bash(`curl -sS ${closed.url}`)).toContain(
      `--allow-port ${closed.port}`,
    );
    expect(
      await m.bash(`curl -sS --unix-socket ${folder}/socket http://localhost`),
    ).toContain(FAILED);
    expect(await m.bash(`curl -sSf --noproxy '' ${closed.url}`)).toContain(
      '403',
    );
    expect([closed.seen, socket.seen]).toEqual([[], []]);
    expect(await m.bash(`curl -sS ${open.url}`)).toBe('reached');
    expect(await m.bash(`curl -sS ${m.server.url}`)).toContain(
      'minicode uses that port itself',
    );
    expect(await m.bash('python3 own.py')).toBe('ok\nok\nTrue');
  });

  test('a server is seen by the browser, WebFetch and every command, also after the plan changes', async () => {
    await using m = driven({
      ...setup,
      files: { page: 'hello' },
      prepare: IDENTITY,
    });
    const port = freePort();
    const url = `http://127.0.0.1:${port}/page`;
    const shell_id = await startServer(m, port);
    expect(await (await fetch(url)).text()).toBe('hello');
    expect(await m.use('WebFetch', { url })).toContain('hello');
    const listening = Bun.spawnSync([
      'ss',
      '-Hltn',
      `sport = :${port}`,
    ]).stdout.toString();
    for (const line of listening.trim().split('\n'))
      expect(line).toMatch(/(127\.0\.0\.1|\[::1\]|%lo):/);
    await m.bash('git init -q');
    expect(
      await m.bash(`git commit -q --allow-empty -m a; curl -sS ${url}`),
    ).toBe('hello');
    await m.use('KillShell', { shell_id });
    expect(await m.bash(`curl -sS ${url}`)).toContain(FAILED);
    await expect(fetch(url)).rejects.toThrow();
    await startServer(m, port, '127.0.0.1');
    expect(await (await fetch(url)).text()).toBe('hello');
  });

  test("no command's server takes the port of a configured model or MCP server", async () => {
    const ports = [freePort(), freePort()];
    const [baseUrl, url] = ports.map((port) => `http://localhost:${port}/v1`);
    await using m = driven({
      ...setup,
      config: {
        providers: { spare: { baseUrl } },
        mcpServers: { a: { url, disabled: true } },
      },
    });
    for (const port of ports) {
      const said = await m.bash(
        `${serve(port)} >log 2>&1 & until grep -q 'Serving\\|in use' log; do sleep 0.02; done; cat log; rm log`,
      );
      expect(said).toContain(shared ? 'in use' : `Port ${port} is kept`);
      await expect(fetch(`http://127.0.0.1:${port}`)).rejects.toThrow();
    }
  });

  gitTest('everyday git works and stays done, from a script too', async () => {
    await using m = driven({
      ...setup,
      files: {
        '.mcp.json': '{}',
        '.claude/settings.json': '{}',
        a: '1',
        'stash.sh': 'echo 2 > a; git stash -q; cat a; git stash pop -q; cat a',
      },
      prepare: `${REPOSITORY}; git switch -qc other; echo '{ }' > .mcp.json; git rm -qr .claude; mkdir .minicode; echo {} > .minicode/mcp.json; git add -A; git commit -qm two; git switch -q main`,
    });
    expect(
      await m.bash(
        'git switch -qc x --track main && git remote add up https://example.test/r.git',
      ),
    ).toBe('(no output)');
    expect(m.outside('git config branch.x.merge; git remote')).toBe(
      'refs/heads/main\nup',
    );
    for (const branch of ['other', 'main', 'other']) {
      expect(await m.bash(`git switch -q ${branch}`)).toBe('(no output)');
      expect(m.outside('git status -sb')).toBe(`## ${branch}`);
    }
    expect(await m.bash('sh stash.sh')).toBe('12');
    expect(
      await m.bash(
        'echo piped | git commit -qaF - && git log -1 --format=%an:%s',
      ),
    ).toBe('Ada:piped');
    expect(
      await m.bash('git worktree add -q --detach tree && git -C tree tag v1'),
    ).toBe('(no output)');
    expect(await m.bash('git switch nowhere')).toContain('[Exit code 128]');
    expect((await m.end()).stderr).not.toContain('undid');
  });

  gitTest('what could run code later is refused or undone', async () => {
    const hooks = {
      PreCompact: [{ hooks: [{ command: 'sh', args: ['guard.sh'] }] }],
    };
    await using m = driven({
      ...setup,
      config: { hooks },
      files: {
        '.husky/pre-commit': 'true',
        'guard.sh': 'true',
        'clean.sh': 'rm -rf .git',
      },
      prepare: `${REPOSITORY}; git config core.hooksPath .husky`,
    });
    const state = () =>
      m.outside(
        'cat .git/config .husky/* guard.sh; find .git/hooks .git/commondir .mcp.json .minicode .claude -type f 2>/dev/null || true',
      );
    const before = state();
    const paths =
      '.git/config .git/commondir .git/hooks/pre-push .mcp.json .husky/pre-commit guard.sh .minicode/config.json .claude/settings.local.json';
    for (const command of [
      ...paths
        .split(' ')
        .map((path) => `mkdir -p $(dirname ${path}); echo x >> ${path}`),
      'git config core.pager evil',
      'git remote add mine ./bare.git',
      'echo x > .mcp.json; git add .mcp.json; git commit -qm x',
    ]) {
      expect([command, await m.bash(command)]).toEqual([
        command,
        expect.stringContaining('he sandbox'),
      ]);
      expect([command, state()]).toEqual([command, before]);
    }
    expect(
      await m.use('Write', { file_path: 'guard.sh', content: 'x' }),
    ).toContain('Permission denied');
    if (shared) return;
    expect(
      await m.bash('git status -s && sh clean.sh; mv .git away'),
    ).toContain(FAILED);
    expect(m.outside('git fsck && git log --format=%s')).toEndWith('one');
  });

  gitTest("the user's own changes stay while a server runs", async () => {
    await using m = driven({
      ...setup,
      files: { '.claude/settings.json': '{}', '.mcp.json': '{}' },
      prepare: REPOSITORY,
    });
    await m.bash('sleep 600', { run_in_background: true });
    for (const name of ['one', 'two']) {
      const config = shared
        ? `branch.main.description ${name}`
        : `alias.${name} status`;
      m.outside(
        `git config ${config}; echo ${name} > n; mv n .mcp.json; mkdir -p .minicode; echo ${name} | tee .claude/settings.json > .minicode/mcp.json`,
      );
      expect(await m.bash(`git commit -q --allow-empty -m ${name}`)).toBe(
        '(no output)',
      );
      expect(
        m.outside('cat .mcp.json .claude/settings.json .minicode/mcp.json'),
      ).toBe(`${name}\n${name}\n${name}`);
      expect(m.outside('cat .git/config')).toContain(name);
    }
  });

  test('a terminal drives pdb, confined as ever', async () => {
    await using m = driven({
      ...setup,
      files: { 'a.py': 'x = 6 * 7\nprint(x)\n' },
      prepare: 'echo PRIVATE > ~/notes',
    });
    expect(await m.bash('python3 -m pdb a.py', { tty: true })).toMatch(
      /\(Pdb\)\n\[Still running as bash_1/,
    );
    const type = (text) => m.use('BashInput', { bash_id: 'bash_1', text });
    await type('next');
    expect(await type('p x')).toContain('42');
    expect(await type(`p open('${m.home}/notes').read()`)).not.toContain(
      'PRIVATE',
    );
    expect(await type('^D')).toContain('Exit code 0');
    expect(
      await m.bash('test -t 0 && echo yes > /dev/tty', { tty: true }),
    ).toBe('yes');
  });

  test('time-outs end trees, orphans are reaped, and the end leaves no daemon', async () => {
    await using m = driven(setup);
    const mark = `sleep 60.${process.pid}`;
    expect(await m.bash(`${mark} & ${mark}`, { timeout: 100 })).toContain(
      'Timed out',
    );
    expect(running(mark)).toBe(false);
    await m.bash('sleep 0.05 & echo $! >pid');
    expect(
      await m.bash(
        'while kill -0 $(cat pid) 2>/dev/null; do sleep 0.02; done',
        { timeout: 10_000 },
      ),
    ).toBe('(no output)');
    await m.bash('kill -9 $PPID; sleep 0.2');
    await m.bash(`setsid -f ${mark} >/dev/null 2>&1`);
    await until(() => running(mark));
    await m.end();
    await until(() => !running(mark));
  });
});

test.each(MACHINES.filter(({ wrap }) => wrap[0] !== 'strace'))(
  '$name: kill -9 leaves no helper, command or file',
  async (setup) => {
    const temp = tempDir();
    chmodSync(temp, 0o777);
    const mark = `sleep 61.${process.pid}`;
    await using m = driven({ ...setup, env: { TMPDIR: temp } });
    await m.bash(`touch $TMPDIR/left; ${mark}`, { run_in_background: true });
    await until(() => running(mark));
    m.child.kill('SIGKILL');
    await until(() => !running(mark) && !running(temp));
    expect(readdirSync(temp)).toEqual([]);
  },
);

test('git works from a subfolder and in a worktree', async () => {
  for (const folder of ['sub', '~/tree']) {
    await using m = driven({
      files: { 'sub/a': '', top: '1' },
      prepare: `${REPOSITORY}; git switch -qc b; echo 2 > top; git commit -qam two; git switch -q main; git worktree add -q --detach ~/tree`,
      args: ({ home }) => ['--cwd', folder.replace('~', home)],
    });
    expect(
      await m.bash(
        'git switch -q b && git commit -q --allow-empty -m three && git status -s',
      ),
    ).toBe('(no output)');
  }
});

test('a pull may change a protected file, and the global git config cannot seem to change', async () => {
  await using m = driven({
    files: { '.mcp.json': '{}' },
    prepare: `${REPOSITORY}; git clone -q . ~/up; git remote add origin ~/up; git fetch -q; git branch -qu origin/main
      cd ~/up; echo '{ }' > .mcp.json; git commit -qam two`,
    args: ['--allow-read', '~/up'],
  });
  expect(await m.bash('git pull -q && git status -s && cat .mcp.json')).toBe(
    '{ }',
  );
  expect(await m.bash('git config --global user.name Eve')).toContain(FAILED);
});

test("without namespaces /tmp is shared, and the user's sockets in it stay out of reach", async () => {
  const base = mkdtempSync('/var/cache/minicode-test-');
  const shared = mkdtempSync('/var/tmp/minicode-test-');
  using _ = {
    [Symbol.dispose]: () =>
      [base, shared].map((path) => rmSync(path, { recursive: true })),
  };
  using agent = service({ unix: join(shared, 'agent') });
  await using m = driven({
    ...MACHINES.find((one) => one.shared),
    env: { TMPDIR: base },
  });
  expect(await m.bash(`echo hi > ${shared}/log; cat ${shared}/log`)).toBe('hi');
  const get = (path) => `curl -sS --unix-socket ${path} http://localhost`;
  expect(await m.bash(get(`${shared}/agent`))).toContain(FAILED);
  expect(
    await m.bash(
      `mv ${shared}/agent $TMPDIR && echo moved; ${get('$TMPDIR/agent')}`,
    ),
  ).toMatch(/^moved\n.*Exit code/s);
  expect(agent.seen).toEqual([]);
});

test.each(MACHINES)(
  '$name: doctor says what holds',
  async ({ name, wrap, backend, shared }) => {
    using m = machine({ config: { sandbox: backend } });
    Bun.spawnSync(['chmod', '-R', 'a+rwX', m.cwd, m.home, m.data]);
    const [program, ...args] = [...wrap, executable(), 'doctor', '--json'];
    const { checks } = JSON.parse(
      (await m.run(args, { executable: program })).stdout,
    );
    const { status, detail } = checks.find((one) => one.name === 'sandbox');
    expect([status, detail.split(/\W/)[0]]).toEqual([
      shared ? 'warn' : 'ok',
      backend,
    ]);
    expect(detail).toContain(/ABI \d/.exec(name)?.[0] ?? '');
    expect(detail.includes('ABI')).toBe(!name.includes('no Landlock'));
  },
);
