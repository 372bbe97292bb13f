import { beforeAll, describe, expect, setDefaultTimeout, test } from 'bun:test';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { hostTarget } from '../../scripts/build/targets.ts';
import { toolResults } from '../../scripts/platforms/job.ts';
import { freshFolder, jobMachine } from '../support/green.ts';
import { call, executable, finished, machine } from '../support/minicode.ts';
import { tempDir, writeFiles } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';
import { tracer } from '../support/trace.ts';

setDefaultTimeout(60_000);

const LOADER = '/lib64/ld-linux-x86-64.so.2';
const works = (...argv) =>
  Boolean(Bun.which(argv[0])) && Bun.spawnSync(argv).success;
const linux = process.platform === 'linux';
const canMount = works('unshare', '-m', 'mount', '-t', 'tmpfs', 'none', '/tmp');
const canTrace = works('strace', '-o', '/dev/null', 'true');

/** Runs what follows after `setUp`, whose mounts nobody else sees. */
const mounted = (setUp) => [
  ...['unshare', '-m', 'sh', '-ec'],
  ...[`${setUp}; exec "$@"`, 'sh'],
];
const remount = (options, ...paths) =>
  mounted(
    paths.map((p) => `mount -o bind,${options} "${p}" "${p}"`).join('; '),
  );

let pristine = '';
beforeAll(() => {
  if (linux) pristine = freshFolder();
});

/** Hard links spare each test a copy of the executable. */
function linkedFolder() {
  const folder = join(tempDir(), 'minicode');
  expect(works('cp', '-al', pristine, folder)).toBe(true);
  return folder;
}

function sharedFolder() {
  const folder = linkedFolder();
  const path = join(folder, 'manifest.json');
  const manifest = JSON.parse(fs.readFileSync(path, 'utf8'));
  fs.rmSync(path);
  return writeFiles(folder, {
    'manifest.json': JSON.stringify({ ...manifest, shared: true }),
    'data/config.json': "somebody else's, and not JSON",
  });
}

// In `auto` with nobody to ask, the job's command runs only in the sandbox.
describe.skipIf(!linux)('on Linux, the sandboxed job runs', () => {
  test('from the executable alone', async () => {
    const alone = executable(tempDir());
    fs.linkSync(executable(pristine), alone);
    using user = jobMachine();
    await user.runJob([alone]);
    expect(fs.readdirSync(user.home)).toEqual(['.minicode']);
  });

  test('from the folder for all platforms, with one data folder', async () => {
    const folder = linkedFolder();
    const bin = join(folder, 'bin', hostTarget().name);
    fs.mkdirSync(bin, { recursive: true });
    fs.renameSync(executable(folder), executable(bin));
    using user = jobMachine();
    await user.runJob([executable(bin)]);
    expect(fs.readdirSync(join(folder, 'data'))).toContain('projects');
  });

  test('with no HOME', async () => {
    using user = jobMachine({ env: { HOME: undefined } });
    await user.runJob([executable(linkedFolder())]);
  });

  test('after the run bits were lost', async () => {
    const folder = freshFolder();
    expect(works('chmod', '-R', 'a-x+X', folder)).toBe(true);
    using user = jobMachine();
    await user.runJob(['sh', join(folder, 'minicode.sh')]);
    expect(fs.readdirSync(join(folder, 'data'))).toContain('projects');
  });

  test.skipIf(!fs.existsSync(LOADER))('through the x64 loader', async () => {
    const folder = freshFolder();
    fs.chmodSync(executable(folder), 0o644);
    using user = jobMachine();
    await user.runJob([LOADER, executable(folder)]);
    expect(fs.readdirSync(join(folder, 'data'))).toContain('projects');
  });

  test("with none of the project's own programs", async () => {
    const names = ['bash', 'rg', 'git', 'bwrap', 'unshare'];
    const log = join(tempDir(), 'ran');
    const impostor = `#!/bin/sh\necho $0 >> ${log}\n`;
    using user = jobMachine({
      files: Object.fromEntries(names.map((name) => [name, impostor])),
    });
    for (const name of names) fs.chmodSync(join(user.cwd, name), 0o755);
    user.env.PATH = `.::${user.cwd}:${user.env.PATH}`;
    await user.runJob([executable(linkedFolder())]);
    expect(fs.existsSync(log)).toBe(false);
  });
});

describe.skipIf(!canMount)('given the right to mount, the job runs', () => {
  test('from a read-only folder, keeping nothing and saying so', async () => {
    using user = jobMachine();
    const argv = [...remount('ro', pristine), executable(pristine)];
    expect((await user.runJob(argv)).stderr).toContain('nothing of this run');
    expect(fs.readdirSync(user.home)).toEqual([]);
  });

  test('from a read-only folder, with an existing ~/.minicode', async () => {
    using user = jobMachine();
    fs.mkdirSync(join(user.home, '.minicode'));
    await user.runJob([...remount('ro', pristine), executable(pristine)]);
    expect(fs.readdirSync(join(user.home, '.minicode'))).toContain('projects');
  });

  test('with a read-only HOME', async () => {
    using user = jobMachine();
    const program = executable(linkedFolder());
    await user.runJob([...remount('ro', user.home), program]);
  });

  test('from a noexec mount, and the copy is removed', async () => {
    const [folder, temp] = [linkedFolder(), tempDir()];
    using user = jobMachine({ env: { TMPDIR: temp } });
    const launcher = ['sh', join(folder, 'minicode.sh')];
    await user.runJob([...remount('noexec', folder), ...launcher]);
    expect(fs.readdirSync(join(folder, 'data'))).toContain('projects');
    expect(fs.readdirSync(temp)).toEqual([]);
  });

  test('or says why not, when nothing at all can be written', async () => {
    const temp = tempDir();
    using user = jobMachine({ env: { TMPDIR: temp } });
    const argv = [...remount('ro', pristine, temp), executable(pristine)];
    const options = { cwd: user.cwd, env: user.env, stderr: 'pipe' };
    const done = await finished(Bun.spawn([...argv, '-p', 'go'], options));
    expect(done.code).toBe(1);
    expect(done.stderr).toContain('Set TMPDIR to a folder that can be written');
  });

  const exfat =
    Bun.which('mkfs.exfat') &&
    Bun.which('mount.exfat-fuse') &&
    fs.existsSync('/dev/fuse') &&
    works('losetup', '--find');
  test.skipIf(!exfat)('from exFAT (exfat-fuse, a loop device)', async () => {
    const [image, stick] = [join(tempDir(), 'image'), tempDir()];
    works('truncate', '-s', '300M', image);
    expect(works('mkfs.exfat', image)).toBe(true);
    const script = `mount -t exfat-fuse -o loop ${image} ${stick}
      trap 'umount -l ${stick}' EXIT
      cp -r ${pristine}/. ${stick}; MINICODE_PASSPHRASE=passphrase "$@"; ls ${stick}/data`;
    using user = jobMachine({ env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin' } });
    const onStick = ['unshare', '-m', 'sh', '-ec', script, 'sh'];
    const { stdout } = await user.runJob([...onStick, executable(stick)]);
    expect(stdout).toContain('vault');
  });
});

describe.skipIf(!linux)('on Linux', () => {
  test('a shared folder neither reads nor writes data/', async () => {
    const folder = sharedFolder();
    using user = jobMachine();
    const { stderr } = await user.runJob([executable(folder)]);
    expect(stderr).toContain('This folder is shared');
    expect(fs.readdirSync(join(folder, 'data'))).toEqual(['config.json']);
    expect(fs.readdirSync(user.home)).toEqual([]);
  });

  test.each([
    ['\r', []],
    ['\x1b[B\r', ['.minicode']],
  ])('~/.minicode is made only if the user agrees: %j', async (keys, made) => {
    using user = machine({ script: ['Hi.'], env: { MINICODE_HOME: '' } });
    const program = executable(sharedFolder());
    await using screen = terminal(user, ['hello'], { program });
    await screen.waitFor('cannot hold your data');
    screen.type(keys);
    await screen.waitFor('Hi.');
    expect(fs.readdirSync(user.home)).toEqual(made);
  });

  test('commands do not inherit MINICODE_ROOT', async () => {
    using user = machine({
      script: [call('Bash', { command: 'echo "[$MINICODE_ROOT]"' }), 'done'],
      env: { MINICODE_ROOT: pristine },
    });
    await user.prompt('go', ['--permission-mode', 'full']);
    expect(toolResults(user.server.requests)).toEqual(['[]']);
  });

  test('nothing is made where a stick was', async () => {
    const media = tempDir();
    const stick = join(media, 'stick');
    const big = join(
      tempDir({ big: 'word '.repeat(99).concat('\n').repeat(999) }),
      'big',
    );
    const steps = [
      call('Write', { file_path: 'src/new.txt', content: 'new' }),
      call('Bash', { command: 'seq 99999' }),
      call('Read', { file_path: big }),
      'done',
    ];
    for (const cwd of [tempDir(), join(stick, 'project')]) {
      writeFiles(stick, { 'project/a.txt': '', 'data/b': '' });
      using user = machine({
        env: { MINICODE_HOME: join(stick, 'data') },
        script(_, index) {
          if (index === 0) fs.rmSync(stick, { recursive: true });
          return steps[index];
        },
      });
      await user.prompt('go', ['--permission-mode', 'full'], { cwd });
      expect(user.server.requests).toHaveLength(steps.length);
      expect(fs.readdirSync(media)).toEqual([]);
    }
  });
});

describe.skipIf(!canTrace)('under strace, the host keeps no trace of', () => {
  async function expectNoTrace(run) {
    const [folder, temp, trace] = [linkedFolder(), tempDir(), tracer()];
    // Without SHELL, bash asks the name service for the login shell.
    using user = jobMachine({ env: { TMPDIR: temp, SHELL: '/bin/sh' } });
    // A process that is left behind keeps strace waiting, and this times out.
    await run(user, [...trace.argv, executable(folder)]);

    const written = trace.written();
    expect(written.some((path) => path.startsWith(folder))).toBe(true);
    // bubblewrap builds its root in a file system that only it can see.
    const inMemory = /^\/(dev|proc|newroot|oldroot|tmp\/(new|old)root)(\/|$)/;
    const onHost = written.filter(
      (path) =>
        !inMemory.test(path) &&
        ![folder, user.cwd, temp].some((own) => path.startsWith(own)),
    );
    expect(onHost).toEqual([]);
    expect(fs.readdirSync(temp)).toEqual([]);
    const { port } = new URL(user.server.url);
    const remote = trace.addresses().filter((to) => !/^AF_NETLINK/.test(to));
    expect(remote).toEqual([
      `AF_INET, sin_port=htons(${port}), sin_addr=inet_addr("127.0.0.1")`,
    ]);
  }

  test('print mode', () => expectNoTrace((user, argv) => user.runJob(argv)));

  test('the terminal UI', () =>
    expectNoTrace(async (user, [program, ...args]) => {
      const task = ['--permission-mode', 'auto', 'Fix it.'];
      await using screen = terminal(user, [...args, ...task], { program });
      await screen.waitFor('Fixed.');
      screen.type('/exit\r');
      expect(await screen.child.exited).toBe(0);
      user.expectDone();
    }));
});
