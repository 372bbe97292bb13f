import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../paths.ts';
import { findProgram } from '../program.ts';
import { selfCommand } from '../self.ts';
import type { SandboxKind, SandboxOptions } from './index.ts';
import type { Plan } from './plan.ts';

export interface Backend {
  kind: SandboxKind;
  /** Starts the helper, confined. */
  argv: string[];
}

/** What a helper process does: see `helper-main.ts`. */
export type Role = 'watch' | 'jail' | 'serve' | 'seal-and-serve';

export function helperArgv(role: Role, plan: Plan): string[] {
  const compiled = Bun.main.startsWith('/$bunfs/');
  const script = compiled ? [] : [join(import.meta.dir, '../../main.ts')];
  const args = ['--sandbox-helper', role, JSON.stringify(plan)];
  return [...selfCommand(), ...script, ...args];
}

/** The backends worth trying, best first. */
export function backends(
  { setting = 'auto', commandEnv }: SandboxOptions,
  project: string,
  plan: Plan,
): Backend[] {
  if (setting === 'off') return [];
  const found: Backend[] = [];
  if (process.platform === 'darwin') {
    const argv = ['/usr/bin/sandbox-exec', '-p', seatbeltProfile(plan)];
    argv.push(...helperArgv('serve', plan));
    found.push({ kind: 'seatbelt', argv });
  }
  if (process.platform === 'linux') {
    const bwrap = findProgram('bwrap', { env: commandEnv, cwd: project });
    if (bwrap) {
      const argv = [bwrap, ...bubblewrapArguments(plan)];
      argv.push(...helperArgv('seal-and-serve', plan));
      found.push({ kind: 'bubblewrap', argv });
    }
    const argv = helperArgv('watch', plan);
    // A process with threads, as Bun is, cannot enter a user namespace itself.
    const unshare = findProgram('unshare', { env: commandEnv, cwd: project });
    if (unshare && process.getuid?.() !== 0) {
      const entered = [unshare, '--map-current-user', '--keep-caps', ...argv];
      found.push({ kind: 'landlock', argv: entered });
    }
    found.push({ kind: 'landlock', argv });
  }
  return found.filter(({ kind }) => setting === 'auto' || setting === kind);
}

function bubblewrapArguments({
  writable,
  locked,
  hidden,
  readable,
}: Plan): string[] {
  const folders = hidden.filter((path) => statSync(path).isDirectory());
  const cover = (path: string): string[] =>
    folders.includes(path)
      ? ['--tmpfs', path]
      : ['--ro-bind', '/dev/null', path];
  const mounts = [
    ...writable.map((path) => ({ path, args: ['--bind', path, path] })),
    ...locked.map((path) => ({ path, args: ['--ro-bind', path, path] })),
    ...hidden.map((path) => ({ path, args: cover(path) })),
    ...readable
      .filter((path) => hidden.some((folder) => isInside(folder, path)))
      .map((path) => ({ path, args: ['--ro-bind', path, path] })),
  ].sort((a, b) => a.path.length - b.path.length);
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...['--ro-bind', '/proc/sys', '/proc/sys'],
    ...mounts.flatMap(({ args }) => args),
    ...folders.flatMap((path) => ['--remount-ro', path]),
    ...['--unshare-net', '--unshare-pid', '--unshare-ipc', '--unshare-uts'],
    // So that no command can kill the helper, or outlive it.
    '--as-pid-1',
    ...['--cap-drop', 'ALL'],
    // Root often works in a project that belongs to somebody else.
    ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_DAC_OVERRIDE'] : []),
  ];
}

/** The last rule that matches decides. */
function seatbeltProfile({ writable, locked, hidden, readable }: Plan): string {
  const rule = (action: string, paths: string[]): string =>
    paths
      .map((path) => `(${action} (subpath ${JSON.stringify(path)}))`)
      .join('\n');
  const reopened = writable.filter((path) => locked.includes(dirname(path)));
  return `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read pseudo-tty)
(allow ipc-posix-sem ipc-posix-shm user-preference-read)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl
  (regex #"^/dev/(null|zero|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
${rule('allow file-write*', writable)}
${rule('allow network-bind network-outbound', writable)}
${rule('deny file-write*', locked)}
${rule('allow file-write*', reopened)}
${rule('deny file-read-data file-write*', hidden)}
${rule('allow file-read-data', readable)}`;
}
