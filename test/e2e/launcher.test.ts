import { describe, expect, test } from 'bun:test';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
} from 'node:fs';
import { join } from 'node:path';
import { hostTarget } from '../../scripts/build/targets.ts';
import { ROOT } from '../../scripts/root.ts';
import {
  call,
  finished,
  greenFolder,
  machine,
  until,
} from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';

const FULL = ['--permission-mode', 'full'];
const GREP = call('Grep', { pattern: 'needle', path: 'a.txt' });
const lastMessage = (user, index) =>
  user.server.requests[index].body.messages.at(-1).content;

/** The host's part of the all-platform stick, with its run bits lost. */
function stickWithoutRunBits() {
  const folder = join(tempDir(), '我的 U盘');
  cpSync(greenFolder(), folder, { recursive: true });
  const { name } = hostTarget();
  for (const [from, to, file] of [
    ['', `bin/${name}`, 'minicode'],
    ['vendor/ripgrep', `vendor/ripgrep/${name}`, 'rg'],
  ]) {
    mkdirSync(join(folder, to), { recursive: true });
    renameSync(join(folder, from, file), join(folder, to, file));
    chmodSync(join(folder, to, file), 0o644);
  }
  return folder;
}

describe.skipIf(process.platform === 'win32')('minicode.sh (needs sh)', () => {
  const launch = (user, folder, args, options) =>
    user.spawn([join(folder, 'minicode.sh'), ...args], {
      executable: '/bin/sh',
      ...options,
    });

  test("Bun's variables have no effect", async () => {
    using user = machine({ env: { BUN_BE_BUN: '1' } });
    const { stdout } = await finished(launch(user, greenFolder(), ['--help']));
    expect(stdout).toContain('--permission-mode');
  });

  test('without run bits, stdin, Grep, signals and exit codes work, and nothing is left', async () => {
    const folder = stickWithoutRunBits();
    const temp = tempDir();
    using user = machine({
      files: { 'a.txt': 'needle\n' },
      script: [GREP, call('Bash', { command: 'touch started; sleep 60' })],
      env: { TMPDIR: temp, MINICODE_HOME: undefined },
    });
    const child = launch(user, folder, [...FULL, '-p'], {
      stdin: new Blob(['from stdin']),
    });
    await until(() => user.exists('started'));
    child.kill('SIGTERM');
    expect((await finished(child)).code).toBe(130);
    expect(JSON.stringify(lastMessage(user, 0))).toContain('from stdin');
    expect(lastMessage(user, 1)).toContain('1:needle');
    expect(existsSync(join(folder, 'data'))).toBe(true);
    expect(await launch(user, folder, ['--no-such-flag']).exited).toBe(2);
    expect(readdirSync(temp)).toEqual([]);
  });
});

test.skipIf(!Bun.which('node'))(
  "npm's command ignores the project's Bun settings (needs node)",
  async () => {
    using user = machine({
      files: {
        'a.txt': 'needle\n',
        '.env': 'FROM_PROJECT=loaded',
        'bunfig.toml': 'preload = ["./own.ts"]',
        'tsconfig.json':
          '{ "compilerOptions": { "paths": { "zod": ["./own.ts"] } } }',
        'own.ts': 'await Bun.write(import.meta.dir + "/ran", "");',
      },
      script: [
        GREP,
        call('Bash', { command: 'echo "<$FROM_PROJECT>"' }),
        'done',
      ],
    });
    const { code } = await user.run(
      [join(ROOT, 'scripts/launchers/npm.js'), ...FULL, '-p', 'go'],
      { executable: Bun.which('node') },
    );
    expect(code).toBe(0);
    expect(lastMessage(user, 1)).toContain('1:needle');
    expect(lastMessage(user, 2)).toContain('<>');
    expect(await user.exists('ran')).toBe(false);
  },
);

test.each([
  ['0083;6592;Safari;', true],
  ['00c3;6592;Safari;', false],
  ['', false],
])('the quarantine mark "%s" is explained: %p', (mark, isExplained) => {
  const folder = tempDir({
    "it's/minicode": '#!/bin/sh\necho started\n',
    'bin/xattr': `#!/bin/sh\n[ -n '${mark}' ] && echo '${mark}'\n`,
  });
  const launcher = join(folder, "it's/minicode.sh");
  cpSync(join(ROOT, 'scripts/launchers/minicode.sh'), launcher);
  for (const name of ["it's/minicode", 'bin/xattr'])
    chmodSync(join(folder, name), 0o755);
  const env = { OSTYPE: 'darwin24', PATH: `${folder}/bin:/usr/bin:/bin` };
  const { stdout, stderr } = Bun.spawnSync(['/bin/sh', launcher], { env });
  expect(String(stdout)).toBe('started\n');
  const advice = `xattr -dr com.apple.quarantine '${folder}/it'\\''s'`;
  expect(stderr.includes(advice)).toBe(isExplained);
});
