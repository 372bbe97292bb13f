import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { assert, type Check, execute, type Lab, withModel } from './check.ts';
import { codingJob, faultsOf } from './job.ts';

const GLIBC = [
  '/lib64/ld-linux-x86-64.so.2',
  ...['libc.so.6', 'libm.so.6', 'libdl.so.2', 'libpthread.so.0'].map((name) =>
    join('/lib/x86_64-linux-gnu', name),
  ),
];
const ARM_LIBRARIES = '/usr/aarch64-linux-gnu';

/** Runs the job with the command that `launch` gives for a project. */
async function runJob(
  lab: Lab,
  launch: (project: string) => string[],
  allowed: string[] = [],
): Promise<void> {
  const job = codingJob(false);
  const project = lab.project(job.files);
  const args = ['--permission-mode', 'auto', ...allowed, '-p', 'Fix it.'];
  const requests = await withModel(job.script, (env) =>
    execute([...launch(project), ...args], project, env),
  );
  const faults = faultsOf(job, requests);
  assert(faults.length === 0, faults.join('\n'));
}

/** For where the sandbox cannot start, so that a command needs approval. */
const APPROVED = ['--allow', 'Bash(sh test.sh)'];

function inRoot(folder: string, project: string, system: string[]): string[] {
  return [
    ...['bwrap', '--unshare-pid', '--die-with-parent', ...system],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...['--ro-bind', folder, '/app', '--bind', project, '/project'],
    ...['--remount-ro', '/', '--chdir', '/project', '/app/minicode'],
  ];
}

function qemu(cpu: string): string | null {
  return Bun.which(`qemu-${cpu}-static`) ?? Bun.which(`qemu-${cpu}`);
}

export function linuxChecks(): Check[] {
  const noBwrap = !Bun.which('bwrap') && 'apt-get install bubblewrap';
  const alpine = process.env.MINICODE_MUSL_ROOT ?? '';
  const [x64, arm] = [qemu('x86_64'), qemu('aarch64')];
  return [
    {
      name: 'linux-x64: the job in a read-only root of glibc and sh alone',
      lacks:
        noBwrap || (!GLIBC.every(existsSync) && 'a Debian-like x64 system'),
      async run(lab) {
        const folder = await lab.build('linux-x64');
        const system = [...GLIBC, '/bin/sh'].flatMap((file) => [
          '--ro-bind',
          file,
          file,
        ]);
        await runJob(lab, (project) => inRoot(folder, project, system));
      },
    },
    {
      name: 'linux-x64: the job on a CPU without AVX (qemu)',
      lacks: !x64 && 'apt-get install qemu-user',
      async run(lab) {
        const program = join(await lab.build('linux-x64'), 'minicode');
        const argv = [`${x64}`, '-cpu', 'Nehalem', program];
        await runJob(lab, () => argv, APPROVED);
      },
    },
    {
      name: "linux-arm64: the job under qemu, with this machine's rg and sh",
      lacks:
        !(arm && existsSync(ARM_LIBRARIES)) &&
        'apt-get install qemu-user libc6-arm64-cross',
      async run(lab) {
        const folder = await lab.build('linux-arm64');
        const emulate = [`${arm}`, '-L', ARM_LIBRARIES];
        const ripgrep = 'vendor/ripgrep/rg';
        await execute([...emulate, join(folder, ripgrep), '-V'], folder);
        // qemu does not emulate the children of a program.
        const native = Bun.file(join(await lab.build('linux-x64'), ripgrep));
        await Bun.write(join(folder, ripgrep), await native.bytes());
        const argv = [...emulate, join(folder, 'minicode')];
        await runJob(lab, () => argv, APPROVED);
      },
    },
    {
      name: 'linux-x64-musl: the job in a musl root',
      lacks:
        noBwrap ||
        (!alpine && 'set MINICODE_MUSL_ROOT to an Alpine tree with libstdc++'),
      async run(lab) {
        const folder = await lab.build('linux-x64-musl');
        const system = ['/bin', '/lib', '/usr'].flatMap((path) => [
          '--ro-bind',
          join(alpine, path),
          path,
        ]);
        await runJob(lab, (project) => inRoot(folder, project, system));
      },
    },
  ];
}
