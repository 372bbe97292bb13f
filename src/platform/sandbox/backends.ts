import { join } from 'node:path';
import { findProgram } from '../program.ts';
import { selfCommand } from '../self.ts';
import type { SandboxKind, SandboxOptions } from './index.ts';
import type { JailPlan } from './jail.ts';
import type { PathRule, Plan } from './plan.ts';
import { foldersIn, type Mechanism } from './planner.ts';
import { seatbeltProfile } from './seatbelt.ts';

export interface Backend {
  kind: SandboxKind;
  mechanism: Mechanism;
  /** Starts the helper, confined. `ports` are the allowed ones, and `base` is the sandbox's folder. */
  argv(plan: Plan, ports: readonly number[], base: string): string[];
}

/** What a helper process does: see `helper-main.ts`. */
export type Role =
  | 'watch'
  | 'jail'
  | 'serve'
  | 'seal-and-serve'
  | 'probe-and-serve'
  | 'probe'
  | 'call-git'
  | 'run-git';

export function helperArgv(role: Role, settings: object): string[] {
  const compiled = Bun.main.startsWith('/$bunfs/');
  // From source, Bun would read the working folder's `.env` and `bunfig.toml`.
  const script = compiled
    ? []
    : [
        '--no-env-file',
        '--config=/dev/null',
        join(import.meta.dir, '../../main.ts'),
      ];
  const args = ['--sandbox-helper', role, JSON.stringify(settings)];
  return [...selfCommand(), ...script, ...args];
}

/** The backends worth trying, best first. */
export function backends(
  { setting = 'auto', commandEnv }: SandboxOptions,
  project: string,
): Backend[] {
  const found: Backend[] = [];
  const add = (
    kind: SandboxKind,
    mechanism: Mechanism,
    argv: Backend['argv'],
  ): void => {
    if (setting === 'auto' || setting === kind)
      found.push({ kind, mechanism, argv });
  };
  if (process.platform === 'darwin') {
    const argv: Backend['argv'] = (plan, ports, base) => [
      ...['/usr/bin/sandbox-exec', '-p', seatbeltProfile(plan, ports)],
      ...helperArgv('probe-and-serve', { ...plan, ...foldersIn(base) }),
    ];
    add('seatbelt', 'seatbelt', argv);
    // If the rules for servers fail their probe, the rest may still hold.
    add('seatbelt', 'seatbelt', (plan, ...rest) =>
      argv({ ...plan, loopback: undefined }, ...rest),
    );
  }
  if (process.platform !== 'linux') return found;
  const isolated = (plan: Plan): JailPlan => ({ ...plan, isolated: true });
  const search = { env: commandEnv, cwd: project };
  const bwrap = findProgram('bwrap', search);
  if (bwrap) {
    add('bubblewrap', 'mounts', (plan) => [
      bwrap,
      ...bubblewrapArguments(plan),
      ...helperArgv('seal-and-serve', isolated(plan)),
    ]);
  }
  // A process with threads, as Bun is, cannot enter a user namespace itself.
  const isRoot = process.getuid?.() === 0;
  const unshare = isRoot ? undefined : findProgram('unshare', search);
  if (isRoot || unshare) {
    add('landlock', 'mounts', (plan) => [
      ...(unshare ? [unshare, '--map-current-user', '--keep-caps'] : []),
      ...helperArgv('watch', isolated(plan)),
    ]);
  }
  add('landlock', 'landlock', (plan) => helperArgv('watch', plan));
  return found;
}

function bubblewrapArguments({ rules }: Plan): string[] {
  const emptied = rules.filter(
    ({ access, isFile }) => access === 'hidden' && !isFile,
  );
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...['--ro-bind', '/proc/sys', '/proc/sys'],
    ...rules.flatMap(mountArguments),
    ...emptied.flatMap(({ path }) => ['--remount-ro', path]),
    ...['--unshare-net', '--unshare-pid', '--unshare-ipc', '--unshare-uts'],
    // So that no command can kill the helper, or outlive it.
    '--as-pid-1',
    ...['--cap-drop', 'ALL'],
    // Root often works in a project that belongs to somebody else.
    ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_DAC_OVERRIDE'] : []),
  ];
}

function mountArguments({
  path,
  access,
  isFile,
  source = path,
}: PathRule): string[] {
  if (access === 'hidden')
    return isFile ? ['--ro-bind', '/dev/null', path] : ['--tmpfs', path];
  if (access === 'link') return ['--symlink', source, path];
  return [access === 'read' ? '--ro-bind' : '--bind', source, path];
}
