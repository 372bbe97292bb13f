import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../../platform/errors.ts';

/**
 * Names the process that writes a session. One left by a dead process or by
 * another machine is taken over, so a writer asks `isMine` before each write.
 */
export class Lock {
  private readonly token =
    `${hostname()}\n${process.pid}\n${startOf(process.pid)}\n${Math.random()}`;

  constructor(private readonly path: string) {}

  /** False if a running process has it. */
  take(): boolean {
    try {
      writeFileSync(this.path, this.token, { flag: 'wx' });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      if (this.isHeld()) return false;
      writeFileSync(this.path, this.token);
    }
    return true;
  }

  isMine(): boolean {
    return this.read() === this.token;
  }

  /** Whether its owner is running on this machine. */
  isHeld(): boolean {
    const [host, pid, start] = this.read().split('\n');
    return host === hostname() && start === startOf(Number(pid));
  }

  release(): void {
    if (this.isMine()) rmSync(this.path, { force: true });
  }

  private read(): string {
    try {
      return readFileSync(this.path, 'utf8');
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return '';
      throw error;
    }
  }
}

/** Tells a process from a later one with its id, where the system can. */
function startOf(pid: number): string | null {
  if (!(pid > 0)) return null;
  try {
    if (process.platform !== 'linux') {
      process.kill(pid, 0);
      return 'running';
    }
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? null : (fields[19] ?? null);
  } catch (error) {
    return codeOf(error) === 'EPERM' ? 'running' : null;
  }
}
