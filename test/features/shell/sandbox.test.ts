import { describe, expect, test } from 'bun:test';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/minicode.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';
import { setUpShell } from './setup.ts';

const shell = setUpShell();
const COMMIT =
  'git -c user.name=a -c user.email=a@b commit -q --allow-empty -m';
const outside = (cwd, command) => Bun.spawnSync(['sh', '-c', command], { cwd });
const running = (mark) => Bun.spawnSync(['pgrep', '-f', mark]).success;

test('a command that must be sandboxed never runs outside', async () => {
  const { bash, cwd } = shell();
  await expect(bash('touch a', {}, { sandboxed: true })).rejects.toThrow(
    /sandbox/,
  );
  expect(existsSync(join(cwd, 'a'))).toBe(false);
});

for (const setting of ['bubblewrap', 'landlock']) {
  const probe = shell({ setting });
  const absent = (await probe.sandbox.kind(probe.cwd)) !== setting;

  describe.skipIf(absent)(`${setting}, where it starts`, () => {
    test('writes reach only the project and a temp folder', async () => {
      const { bash, home, sandbox } = shell({ setting });
      const made = await bash('touch a && mv a $TMPDIR && echo $TMPDIR');
      expect(existsSync(join(made.content, 'a'))).toBe(true);
      for (const verb of ['echo >', 'truncate -s0', 'rm']) {
        const { content, isError } = await bash(`${verb} ${home}/notes`);
        expect(isError).toBe(true);
        expect(content).toContain('unsandboxed: true');
      }
      expect((await bash(`chmod 777 ${home}/notes`)).isError).toBe(true);
      expect((await bash(`cat ${home}/notes`)).content).toBe('plain');
      await sandbox.close();
      expect(existsSync(made.content)).toBe(false);
    });

    test('keys are hidden, and spilled output is not', async () => {
      const { bash, home, dataDir, outputDir } = shell({ setting });
      writeFiles(outputDir, { log: 'spilled' });
      const keys = [`${home}/.ssh/id`, `${home}/.netrc`, `${dataDir}/key`];
      for (const path of [...keys, `/proc/${process.pid}/environ`]) {
        expect((await bash(`cat ${path}`)).isError).toBe(true);
        expect((await bash(`ln ${path} link`)).isError).toBe(true);
      }
      expect((await bash(`cat ${outputDir}/log`)).content).toBe('spilled');
    });

    test('a login made or replaced during the session is hidden too', async () => {
      const { bash, home } = shell({ setting });
      await bash('true');
      outside(home, 'mkdir .aws; echo SECRET > .aws/key');
      expect((await bash(`cat ${home}/.aws/key`)).isError).toBe(true);
      outside(home, 'echo SECRET > new; mv new .netrc');
      expect((await bash(`cat ${home}/.netrc`)).isError).toBe(true);
    });

    test('servers outside are out of reach', async () => {
      const { bash } = shell({ setting });
      const fetch = () => new Response('reached');
      const unix = join(tempDir(), 'socket');
      using tcp = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch });
      using _file = Bun.serve({ unix, fetch });
      for (const target of [
        tcp.url,
        `--unix-socket ${unix} http://localhost`,
      ]) {
        const command = `curl -sS ${target}`;
        const free = await bash(command, {}, { sandboxed: false });
        expect(free.content).toBe('reached');
        expect((await bash(command)).content).toContain('unsandboxed: true');
      }
    });

    test('a background server answers a later command', async () => {
      const server = `const { port } = Bun.serve({ port: 0, hostname: '127.0.0.1', fetch: () => new Response('hi') }); Bun.write('port', String(port))`;
      const { bash, call } = shell({ setting, files: { 's.js': server } });
      await bash(`${process.execPath} s.js`, { run_in_background: true });
      const get = 'curl -sS 127.0.0.1:$(cat port)';
      const wait = 'until [ -s port ]; do sleep 0.01; done';
      expect((await bash(`${wait}; ${get}`)).content).toBe('hi');
      await call('KillShell', { shell_id: 'bash_1' });
      expect((await bash(get)).isError).toBe(true);
    });

    test('a time-out ends the tree, and closing ends daemons', async () => {
      const { bash, sandbox } = shell({ setting });
      const mark = `sleep 60.${process.pid}`;
      const late = await bash(`${mark} & ${mark}`, { timeout: 100 });
      expect(late.content).toContain('Timed out');
      expect(running(mark)).toBe(false);
      await bash(`setsid -f ${mark} >/dev/null 2>&1`);
      expect(running(mark)).toBe(true);
      await sandbox.close();
      await until(() => !running(mark));
    });

    test('the next command runs after one tries to kill the helper', async () => {
      const { bash } = shell({ setting });
      await bash('kill -9 $PPID; sleep 0.5');
      expect((await bash('echo again')).content).toBe('again');
    });

    test('an orphan that has ended is reaped', async () => {
      const { bash } = shell({ setting });
      await bash('sleep 0.05 & echo $! >pid');
      const wait = 'while kill -0 $(cat pid) 2>/dev/null; do sleep 0.02; done';
      expect((await bash(wait, { timeout: 3000 })).isError).toBeUndefined();
    });

    test('git works in a new repository, a subfolder and a worktree', async () => {
      const { bash, cwd } = shell({ setting, files: { 'sub/a': '' } });
      const first = await bash(`git init -q -b main && ${COMMIT} one`);
      expect(first.content).toBe('(no output)');
      const tree = join(tempDir(), 'tree');
      outside(cwd, `git worktree add ${tree}`);
      for (const project of [join(cwd, 'sub'), tree]) {
        const other = shell({ setting, cwd: project });
        expect((await other.bash(`${COMMIT} two`)).content).toBe('(no output)');
      }
    });

    test('changes to protected files are undone and reported', async () => {
      const files = { '.husky/pre-commit': 'a', '.git/modules/m/HEAD': '' };
      const { bash, cwd, events } = shell({ setting, files });
      outside(cwd, 'git init -q && git config core.hooksPath .husky');
      const read = (path) =>
        existsSync(join(cwd, path)) && readFileSync(join(cwd, path), 'utf8');
      const paths = `.git/config .git/commondir .mcp.json
        .git/modules/m/config .husky/pre-commit .minicode/config.json
        .claude/settings.local.json`.split(/\s+/);
      for (const path of paths) {
        const before = read(path);
        const write = `git status -s; mkdir -p $(dirname ${path}); echo x >> ${path}`;
        expect((await bash(write)).content).toContain('undid');
        expect(read(path)).toBe(before);
      }
      expect(events).toHaveLength(paths.length);
      writeFiles(cwd, { '.mcp.json': 'by the user' });
      await bash('true');
      await bash('rm .mcp.json; ln -s .husky/pre-commit .mcp.json');
      expect(read('.mcp.json')).toBe('by the user');
    });

    test("git's hooks are read-only, and so is the rest to a script", async () => {
      const { bash, cwd } = shell({ setting });
      await bash(`git init -q && ${COMMIT} one`);
      for (const command of [
        'git status; echo x > .git/hooks/pre-push',
        'echo x >> .git/config',
        'rm -rf .git',
      ]) {
        expect((await bash(command)).content).toContain('Read-only');
      }
      expect((await bash('mv .git away')).isError).toBe(true);
      expect(existsSync(join(cwd, '.git/hooks/pre-push'))).toBe(false);
      expect((await bash('git rev-list --count HEAD')).content).toBe('1');
    });

    test("LFS's folder stays writable, and .git may be taken away", async () => {
      const { bash, cwd, home } = shell({ setting });
      outside(cwd, 'git init -q; mkdir .git/lfs');
      expect((await bash('touch .git/lfs/a')).isError).toBeUndefined();
      outside(cwd, `rm -r .git/lfs; ln -s ${home} .git/lfs`);
      expect((await bash('touch .git/lfs/a')).isError).toBe(true);
      outside(cwd, 'rm -rf .git');
      expect((await bash('echo fine')).content).toBe('fine');
    });

    test("the user's changes stay while a background command runs", async () => {
      const files = { '.claude/settings.json': '{}' };
      const { bash, cwd, events } = shell({ setting, files });
      outside(cwd, 'git init -q');
      const meddle = 'while :; do echo bad >> .git/config; sleep 0.01; done';
      await bash(meddle, { run_in_background: true });
      for (const name of ['one', 'two']) {
        outside(cwd, `git config alias.${name} status`);
        writeFiles(cwd, { '.claude/settings.json': name });
        expect((await bash(`${COMMIT} ${name}`)).content).toBe('(no output)');
        expect((await bash('cat .claude/settings.json')).content).toBe(name);
      }
      const config = readFileSync(join(cwd, '.git/config'), 'utf8');
      expect(config).toEndWith('one = status\n\ttwo = status\n');
      expect(events).toEqual([]);
    });

    test('a new repository keeps only harmless settings', async () => {
      const { bash } = shell({ setting });
      await bash(
        'git init -q; git config user.name a; git config core.pager b',
      );
      const { content } = await bash('git config --local -l');
      expect(content).toContain('user.name=a');
      expect(content).not.toContain('pager');
    });
  });
}
