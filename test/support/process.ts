import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './minicode.ts';

/** Waits for a command to write a process id to the file `name`. */
export async function pidIn(dir, name = 'pid') {
  const path = join(dir, name);
  await until(() => existsSync(path) && readFileSync(path).length > 0);
  return Number(readFileSync(path, 'utf8'));
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return true;
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

/** Fails by the test's time-out if the process lives on. */
export const ended = (pid) => until(() => !isRunning(pid));
