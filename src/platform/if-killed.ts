import { existsSync } from 'node:fs';

/** Lists the whole tree first, since ending a parent hides its children. */
const END_TREE = `tree() {
  echo "-$1 $1"
  for child in $(cat /proc/$1/task/*/children || pgrep -P $1); do tree $child; done
}
all=$(tree $1)
kill -s TERM -- $all; sleep 1; kill -s KILL -- $all`;

/** Ends the tree under the detached process `root` if minicode is killed. */
export function endIfKilled(root: number): () => void {
  return ifKilled(END_TREE, String(root));
}

/** Removes `file` if minicode is killed. */
export function removeIfKilled(file: string): () => void {
  return ifKilled('rm -f -- "$1"', file);
}

/**
 * Leaves a shell waiting on a pipe, which closes however minicode ends,
 * `kill -9` included. The function that it returns calls the shell off.
 */
function ifKilled(script: string, argument: string): () => void {
  if (process.platform === 'win32' || !existsSync('/bin/sh')) return () => {};
  const argv = ['/bin/sh', '-c', `read -r _; ${script}`, 'sh', argument];
  const watcher = Bun.spawn(argv, {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watcher.unref();
  return () => watcher.kill('SIGKILL');
}
