import { networkInterfaces } from 'node:os';

const MARK = 'MINICODE_IN_NETWORK_NAMESPACE';

/** The command line that runs `argv` with loopback as its only network. */
export function withLoopbackOnly(argv: readonly string[]): string[] {
  const enter = `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && ${MARK}=1 exec "$@"`;
  const unshare = ['unshare', '--net', '--map-root-user'];
  return [...unshare, 'sh', '-c', enter, 'sh', ...argv];
}

/** Linux only, and some systems forbid it to ordinary users. */
export function canIsolate(): boolean {
  if (!Bun.which('unshare')) return false;
  return Bun.spawnSync(withLoopbackOnly(['true'])).success;
}

/** Whether this process was started through `withLoopbackOnly`. */
export function isIsolated(): boolean {
  const addresses = Object.values(networkInterfaces()).flat();
  return MARK in process.env && addresses.every((one) => one?.internal);
}

/** Runs the current script again, isolated. Resolves to its exit code. */
export function rerunIsolated(env: Record<string, string>): Promise<number> {
  if (MARK in process.env) throw new Error('The namespace has a network.');
  return Bun.spawn(withLoopbackOnly(process.argv), {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'inherit', 'inherit'],
  }).exited;
}
