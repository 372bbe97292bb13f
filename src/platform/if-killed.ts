import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from './host.ts';
import { send } from './process.ts';
import { jobObjects } from './process-tree.ts';

const MARK = 'MINICODE_TREE';

/**
 * The last line that it reads says what to end: nothing if it is empty, else the
 * root's id, or the mark if the kill came before that id was sent.
 * It lists the whole tree first, since ending a parent hides its children.
 */
const END_TREE = `while read -r line; do roots=$line; done
case $roots in
  '') exit ;;
  *=*) roots=$(grep -la "$roots" /proc/[0-9]*/environ | cut -d/ -f3) ;;
esac
tree() {
  echo "-$1 $1"
  for child in $(cat /proc/$1/task/*/children || pgrep -P $1); do tree $child; done
}
all=$(for root in $roots; do tree $root; done)
kill -s TERM -- $all; sleep 1; kill -s KILL -- $all`;

type Watcher = Bun.Subprocess<'pipe', 'ignore', 'ignore'>;

const SPARE_MS = 60_000;

/** Keeps a watcher for the next process, since starting one costs as much as a short command. */
export class SpareWatcher {
  #kept: { watcher: Watcher; expiry: Timer } | undefined;

  take(): Watcher | undefined {
    const { watcher, expiry } = this.#kept ?? {};
    clearTimeout(expiry);
    this.#kept = undefined;
    return watcher?.killed ? undefined : watcher;
  }

  keep(watcher: Watcher): void {
    const end = (): void => this.take()?.kill('SIGKILL');
    end();
    tell(watcher, '');
    this.#kept = { watcher, expiry: setTimeout(end, SPARE_MS).unref() };
  }
}

/**
 * Starts a detached process whose tree ends if minicode is killed. The watcher
 * comes first, as the process may run before minicode does again. On Windows a
 * Job Object does the watcher's work.
 */
export function startWatched<T extends { pid: number }>(
  env: Environment,
  start: (env: Environment) => T,
  spare?: SpareWatcher,
): [started: T, callOff: () => void] {
  const jobs = jobObjects();
  if (jobs) {
    const started = start(env);
    return [started, jobs.createJob(started.pid)];
  }
  const id = Bun.randomUUIDv7();
  let watcher = spare?.take() ?? ifKilled(END_TREE, []);
  const callOff = (): void => {
    if (watcher && spare) spare.keep(watcher);
    else watcher?.kill('SIGKILL');
    watcher = undefined;
  };
  try {
    tell(watcher, `${MARK}=${id}`);
    const started = start({ ...env, [MARK]: id });
    tell(watcher, String(started.pid));
    return [started, callOff];
  } catch (error) {
    callOff();
    throw error;
  }
}

function tell(watcher: Watcher | undefined, line: string): void {
  if (watcher) send(watcher.stdin, `${line}\n`);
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
): Watcher | undefined {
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
