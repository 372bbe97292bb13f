import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from './host.ts';
import { jobObjects } from './process-tree.ts';

const MARK = 'MINICODE_TREE';

/**
 * Reads the root's id; if the kill came before that was sent, goes by the mark.
 * It lists the whole tree first, since ending a parent hides its children.
 */
const END_TREE = `read -r roots; read -r _
[ -n "$roots" ] || roots=$(grep -la "$1" /proc/[0-9]*/environ | cut -d/ -f3)
tree() {
  echo "-$1 $1"
  for child in $(cat /proc/$1/task/*/children || pgrep -P $1); do tree $child; done
}
all=$(for root in $roots; do tree $root; done)
kill -s TERM -- $all; sleep 1; kill -s KILL -- $all`;

/**
 * Starts a detached process whose tree ends if minicode is killed. The watcher
 * comes first, as the process may run before minicode does again. On Windows a
 * Job Object does the watcher's work.
 */
export function startWatched<T extends { pid: number }>(
  env: Environment,
  start: (env: Environment) => T,
): [started: T, callOff: () => void] {
  const jobs = jobObjects();
  if (jobs) {
    const started = start(env);
    return [started, jobs.createJob(started.pid)];
  }
  const id = Bun.randomUUIDv7();
  const watcher = ifKilled(END_TREE, [`${MARK}=${id}`]);
  const callOff = (): void => watcher?.kill('SIGKILL');
  try {
    const started = start({ ...env, [MARK]: id });
    watcher?.stdin.write(`${started.pid}\n`);
    void watcher?.stdin.flush();
    return [started, callOff];
  } catch (error) {
    callOff();
    throw error;
  }
}

/** Removes `files` if minicode is killed. The function that it returns calls that off. */
export function removeIfKilled(...files: string[]): () => void {
  const watcher =
    process.platform === 'win32'
      ? removeThroughCmd(files)
      : ifKilled('read -r _; rm -rf -- "$@"', files);
  return () => watcher?.kill('SIGKILL');
}

/** The same, to fill `file` from the descriptor `copy`, which may then be closed. */
export function restoreIfKilled(file: string, copy: number): () => void {
  const watcher = ifKilled('read -r _; cat <&3 > "$1"', [file], copy);
  return () => watcher?.kill('SIGKILL');
}

/** Detached, cmd is in no job that ends with minicode. `set /p` returns when the pipe closes. */
function removeThroughCmd(files: string[]): Bun.Subprocess | undefined {
  const system = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');
  const cmd = join(system, 'cmd.exe');
  if (!existsSync(cmd)) return undefined;
  const steps = files.map(
    (_, at) => `rd /s /q "%F${at}%" & del /f /q "%F${at}%"`,
  );
  const script = ['set /p _=', ...steps].join(' & ');
  const watcher = Bun.spawn([cmd, `/d /v:off /s /c "${script}"`], {
    cwd: system,
    env: Object.fromEntries(files.map((file, at) => [`F${at}`, file])),
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
    windowsVerbatimArguments: true,
  });
  watcher.unref();
  return watcher;
}

/** Leaves a shell reading a pipe, which closes however minicode ends, `kill -9` included. */
function ifKilled(
  script: string,
  args: string[],
  ...descriptors: number[]
): Bun.Subprocess<'pipe', 'ignore', 'ignore'> | undefined {
  if (process.platform === 'win32' || !existsSync('/bin/sh')) return undefined;
  const watcher = Bun.spawn(['/bin/sh', '-c', script, 'sh', ...args], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore', ...descriptors],
    detached: true,
  });
  watcher.unref();
  return watcher;
}
