import { describe, expect, test } from 'bun:test';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox } from '../../src/platform/sandbox/index.ts';
import { call, executable, machine, until } from '../support/minicode.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

async function starts(setting) {
  const commandEnv = { PATH: process.env.PATH };
  const [installDir, dataDir] = [tempDir(), tempDir()];
  const options = { commandEnv, installDir, dataDir, secretPaths: [], setting };
  return (await createSandbox(options).kind(tempDir())) === setting;
}

for (const sandbox of ['bubblewrap', 'landlock']) {
  describe.skipIf(!(await starts(sandbox)))(
    `${sandbox}, where it starts`,
    () => {
      test('a script runs unasked, but cannot write, connect or read outside', async () => {
        using mock = Bun.serve({
          hostname: '127.0.0.1',
          port: 0,
          fetch: () => new Response(''),
        });
        const attempts = {
          inside: 'touch made',
          outside: 'touch $HOME/made',
          connect: `curl -s ${mock.url}`,
          key: 'cat $KEYS/config.json',
        };
        const script = Object.entries(attempts)
          .map(([name, command]) => `${command} 2>/dev/null && echo ${name}`)
          .join('\n');
        using user = machine({
          config: { sandbox, apiKey: 'sk-secret' },
          files: { 'try.sh': `${script}\ntrue` },
          script: [call('Bash', { command: 'sh try.sh' }), 'done'],
        });
        const { json } = await user.prompt('go', [], {
          env: { KEYS: user.data },
        });
        expect(json.denied).toEqual([]);
        expect(user.server.requests[1].body.messages.at(-1).content).toBe(
          'inside\n\n[Changed: made]',
        );
        expect(existsSync(join(user.home, 'made'))).toBe(false);
      });

      test('kill -9 leaves no helper and no command', async () => {
        const temp = tempDir();
        const mark = `sleep 61.${process.pid}`;
        using user = machine({
          config: { sandbox },
          env: { TMPDIR: temp },
          files: { 'wait.sh': `touch $TMPDIR/left; ${mark}` },
          script: [call('Bash', { command: 'sh wait.sh' })],
        });
        const running = (text) => Bun.spawnSync(['pgrep', '-f', text]).success;
        const child = user.spawn(['-p', 'go']);
        await until(() => running(mark));
        expect(running(temp)).toBe(true);
        child.kill('SIGKILL');
        await until(() => !running(mark) && !running(temp));
        expect(readdirSync(temp, { recursive: true }).join()).not.toContain(
          'left',
        );
      });
    },
  );
}

// As in a container: without the capability, root gets no namespace.
const confinable =
  process.getuid?.() === 0 &&
  Bun.which('setpriv') &&
  (await starts('landlock'));

test.skipIf(!confinable)(
  'Landlock alone guards modes and dates outside (needs root and setpriv)',
  async () => {
    const attempts = {
      inside: 'touch 中 && chmod 700 中 && touch -d 2001-01-01 中',
      copy: 'cp -a link 中 $TMPDIR && tar c link 中 | tar x -C $TMPDIR',
      git: 'git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a',
      mode: 'chmod 777 $HOME/notes',
      linked: 'chmod 777 link',
      climbed: 'chmod -R 777 ../$(basename $HOME)',
      date: 'touch -d 2001-01-01 $HOME/notes',
      write: 'echo >> $HOME/notes',
    };
    const script = Object.entries(attempts)
      .map(([name, command]) => `(${command}) 2>/dev/null && echo ${name}`)
      .join('\n');
    using user = machine({
      files: { 'try.sh': `ln -s $HOME/notes link\n${script}\nchmod 777 link` },
      script: [call('Bash', { command: 'sh try.sh' }), 'done'],
      config: { sandbox: 'landlock' },
    });
    writeFiles(user.home, { notes: 'mine' });
    const changed = () => statSync(join(user.home, 'notes')).ctimeMs;
    const before = changed();
    await user.run(['--bounding-set=-sys_admin', executable(), '-p', 'go'], {
      executable: Bun.which('setpriv'),
    });
    expect(user.server.requests[1].body.messages.at(-1).content).toMatch(
      /^inside\ncopy\ngit\nchmod: .*Operation not permitted/,
    );
    expect(changed()).toBe(before);
    expect(statSync(join(user.cwd, '中')).mode & 0o777).toBe(0o700);
  },
);
