import type { Environment } from '../../../platform/host.ts';
import { isProgram } from '../../../platform/program.ts';

/**
 * Leaves a watcher on the input pipe, and becomes the program. The pipe closes
 * however minicode ends, `kill -9` included.
 */
const WATCHED = `scratch=$1; shift; exec 3<&0
{ read -r _ <&3; kill -9 $$; rm -rf "$scratch" "$scratch.owner"; } >/dev/null 2>&1 &
exec "$@" </dev/null 3<&- >&2`;

export type LlamaProcess = Bun.Subprocess<'pipe', 'ignore', 'pipe'>;

/**
 * Starts a program in `scratch` that cannot outlive minicode. On Windows the
 * runtime's job object sees to that.
 */
export function spawnServer(
  argv: string[],
  env: Environment,
  scratch: string,
): LlamaProcess {
  const posix = process.platform !== 'win32';
  const watcher =
    posix && isProgram('/bin/sh')
      ? ['/bin/sh', '-c', WATCHED, 'sh', scratch]
      : [];
  const child = Bun.spawn([...watcher, ...argv], {
    // llama.cpp loads back ends from its working folder: never the project.
    cwd: scratch,
    env,
    stdin: 'pipe',
    stdout: 'ignore',
    stderr: 'pipe',
    // Ctrl-C stops a reply, and must not unload the model.
    detached: posix,
    windowsHide: true,
  });
  const kill = (): void => child.kill('SIGKILL');
  process.prependListener('exit', kill);
  void child.exited.then(() => {
    process.off('exit', kill);
    return child.stdin.end();
  });
  return child;
}
