import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from './errors.ts';
import { readStart } from './find-file.ts';

const WAIT_MS = 10_000;
/** A lock is empty between its creation and its first write. */
const EMPTY_FOR_MS = 2000;

/**
 * Names the process that may write a file. One left by a dead process or by
 * another machine is taken over, so a writer asks `isMine` before each write.
 */
export class Lock {
  private readonly host: string;
  private readonly token: string;

  constructor(
    private readonly path: string,
    { anonymous = false } = {},
  ) {
    this.host = anonymous ? Bun.SHA256.hash(hostname(), 'hex') : hostname();
    this.token = [
      this.host,
      process.pid,
      startOf(process.pid),
      Math.random(),
    ].join('\n');
  }

  /** False if a running process has it. */
  take(): boolean {
    if (this.create()) return true;
    const owner = this.read();
    if (owner === undefined) return this.create();
    if (this.isAlive(owner)) return false;
    // Another process may have taken it over since it was read.
    if (this.read() === owner) rmSync(this.path, { force: true });
    return this.create();
  }

  /** For a lock that is held only for a moment. */
  async wait(): Promise<Disposable> {
    const deadline = Date.now() + WAIT_MS;
    while (!this.take()) {
      if (Date.now() > deadline)
        throw new Error(`Another process holds the lock ${this.path}.`);
      await Bun.sleep(1 + Math.random() * 10);
    }
    return { [Symbol.dispose]: () => this.release() };
  }

  isMine(): boolean {
    return this.read() === this.token;
  }

  /** Whether its owner is running on this machine. */
  isHeld(): boolean {
    const owner = this.read();
    return owner !== undefined && this.isAlive(owner);
  }

  /** Whether its owner ran on this machine, and has ended. */
  isAbandoned(): boolean {
    const owner = this.read();
    return owner?.startsWith(`${this.host}\n`) === true && !this.isAlive(owner);
  }

  release(): void {
    if (this.isMine()) rmSync(this.path, { force: true });
  }

  private create(): boolean {
    try {
      writeFileSync(this.path, this.token, { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      // A full disk leaves an empty file.
      if (codeOf(error) === 'ENOSPC') rmSync(this.path, { force: true });
      throw error;
    }
  }

  private isAlive(owner: string): boolean {
    if (!owner) {
      const made = statSync(this.path, { throwIfNoEntry: false })?.mtimeMs;
      return Math.abs(Date.now() - (made ?? 0)) < EMPTY_FOR_MS;
    }
    const [host, pid, start] = owner.split('\n');
    return host === this.host && start === startOf(Number(pid));
  }

  private read(): string | undefined {
    try {
      return readFileSync(this.path, 'utf8');
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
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

/** Whether a file is one of these locks, and not a project's own, such as `uv.lock`. */
export function isLockFile(file: string): boolean {
  return /^[^\n]+\n\d+\n\w*\n[\d.e-]+$/.test(readStart(file, 512).toString());
}
