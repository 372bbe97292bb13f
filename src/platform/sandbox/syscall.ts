import {
  closeSync,
  constants,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
} from 'node:fs';
import { type Kernel, O_PATH_CLOEXEC } from './kernel.ts';

export const AT_CWD = -100;
export const O_CLOEXEC = 0o2000000;
const PATH_MAX = 4096;

/** A call's result: a value, minus an error's number, or to let the kernel carry it out. */
export type Outcome = number | 'continue';

/** A system call of a sandboxed process, held by the kernel: a `struct seccomp_notif`. */
export class Syscall {
  readonly number: number;
  readonly proc: string;

  constructor(
    private readonly kernel: Kernel,
    private readonly listener: number,
    private readonly data: Buffer,
  ) {
    this.number = data.readInt32LE(16);
    this.proc = `/proc/${data.readUInt32LE(8)}`;
  }

  int(at: number): number {
    return this.data.readInt32LE(32 + 8 * at);
  }

  /** A copy of what an argument points at. */
  bytes(at: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    const address = this.data.readBigUInt64LE(32 + 8 * at);
    if (!address) return bytes;
    const memory = openSync(`${this.proc}/mem`, 'r');
    try {
      readSync(memory, bytes, 0, length, address);
    } finally {
      closeSync(memory);
    }
    return bytes;
  }

  /** In Latin-1, so that a name in any encoding keeps its bytes. */
  text(at: number): string {
    const bytes = this.bytes(at, PATH_MAX);
    return bytes.toString('latin1', 0, bytes.indexOf(0));
  }

  /** A field of a file such as `status` or `fdinfo/3` in the caller's `/proc` folder. */
  field(file: string, name: string): string | undefined {
    const text = readFileSync(`${this.proc}/${file}`, 'latin1');
    return new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)?.[1];
  }

  /** Opens `path` as the caller sees it, and hands `use` its real path and a descriptor. */
  withFile<T>(
    from: number,
    path: string,
    follow: boolean,
    use: (real: string, fd: number) => T,
  ): T {
    const { proc } = this;
    const start = from === AT_CWD ? `${proc}/cwd` : `${proc}/fd/${from}`;
    if (!path) return use(readlinkSync(start), -1);
    const whole = path.startsWith('/')
      ? path.replace(/^\/(proc\/self|dev(?=\/fd))(?=\/)/, proc)
      : `${start}/${path}`;
    const flags = O_PATH_CLOEXEC | (follow ? 0 : constants.O_NOFOLLOW);
    const fd = openSync(Buffer.from(whole, 'latin1'), flags);
    try {
      return use(readlinkSync(`/proc/self/fd/${fd}`), fd);
    } finally {
      closeSync(fd);
    }
  }

  /** Moves `fd` to the caller, as a new descriptor or in place of `replaced`. Returns its number there. */
  give(fd: number, flags: number, replaced?: number): number {
    const ADD_FD = 0x4018_2103;
    const request = Buffer.concat([this.data.subarray(0, 8)], 24);
    request.writeUInt32LE(replaced === undefined ? 0 : 1, 8);
    request.writeUInt32LE(fd, 12);
    request.writeUInt32LE(replaced ?? 0, 16);
    request.writeUInt32LE(flags & O_CLOEXEC, 20);
    const given = this.kernel.call('ioctl', this.listener, ADD_FD, request);
    closeSync(fd);
    return given;
  }

  finish(outcome: Outcome): void {
    const SEND = 0xc018_2101;
    const answer = Buffer.concat([this.data.subarray(0, 8)], 24);
    if (outcome === 'continue') answer.writeInt32LE(1, 20);
    else answer.writeInt32LE(outcome, outcome < 0 ? 16 : 8);
    this.kernel.call('ioctl', this.listener, SEND, answer);
  }
}
