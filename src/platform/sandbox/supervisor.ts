import {
  closeSync,
  constants,
  openSync,
  readlinkSync,
  readSync,
} from 'node:fs';
import { isInside } from '../paths.ts';
import {
  type Call,
  callNumber,
  type Kernel,
  O_PATH_CLOEXEC,
} from './kernel.ts';
import { notifyOnCalls } from './seccomp.ts';

/**
 * How a call names its file: by a path, a link's own path, a descriptor, or a
 * folder's descriptor and a path. A number is that last, with flags there.
 */
type Naming = 'path' | 'link' | 'fd' | 'at' | number;

const CALLS: [Call, Naming][] = [
  ['chmod', 'path'],
  ['fchmod', 'fd'],
  ['fchmodat', 'at'],
  ['fchmodat2', 3],
  ['chown', 'path'],
  ['lchown', 'link'],
  ['fchown', 'fd'],
  ['fchownat', 4],
  ['utime', 'path'],
  ['utimes', 'path'],
  ['futimesat', 'at'],
  ['utimensat', 3],
  ['setxattr', 'path'],
  ['lsetxattr', 'link'],
  ['fsetxattr', 'fd'],
  ['setxattrat', 2],
  ['removexattr', 'path'],
  ['lremovexattr', 'link'],
  ['fremovexattr', 'fd'],
  ['removexattrat', 2],
];
const [AT_CWD, AT_NOFOLLOW, EPERM, PATH_MAX] = [-100, 0x100, 1, 4096];

/**
 * Landlock has no say over a file's mode, owner, dates or attributes. Where no
 * mount can refuse such a change, the kernel asks this process about each.
 */
export class SyscallSupervisor {
  readonly #listener: number;

  /** Binds all that this thread starts from now on. */
  constructor(
    private readonly kernel: Kernel,
    private readonly writable: string[],
  ) {
    kernel.forbidNewPrivileges();
    this.#listener = notifyOnCalls(
      kernel,
      CALLS.map(([name]) => name),
    );
  }

  /** Blocks until the process has ended. */
  serve(pid: number): void {
    const READABLE = 1;
    const ended = this.kernel.must('pidfd_open', pid);
    for (;;) {
      const fds = Int32Array.of(this.#listener, READABLE, ended, READABLE);
      this.kernel.call('ppoll', fds, 2);
      if (fds[3] !== READABLE) return;
      if (fds[1] !== READABLE) this.#answer();
    }
  }

  #answer(): void {
    const [RECEIVE, SEND, GO_ON] = [0xc050_2100, 0xc018_2101, 1];
    const question = Buffer.alloc(80);
    if (this.kernel.call('ioctl', this.#listener, RECEIVE, question) < 0)
      return;
    const answer = Buffer.concat([question.subarray(0, 8)], 24);
    const error = this.#objection(question);
    if (error) answer.writeInt32LE(-error, 16);
    else answer.writeInt32LE(GO_ON, 20);
    this.kernel.call('ioctl', this.#listener, SEND, answer);
  }

  /** The error number that the call fails with, or 0. */
  #objection(question: Buffer): number {
    try {
      const file = fileOf(question);
      // A pipe or a socket has no path.
      const allowed =
        !file.startsWith('/') ||
        this.writable.some((folder) => isInside(folder, file));
      return allowed ? 0 : EPERM;
    } catch (error) {
      return Math.abs((error as NodeJS.ErrnoException).errno || EPERM);
    }
  }
}

/** The real path of what a `struct seccomp_notif` is about. */
function fileOf(question: Buffer): string {
  const proc = `/proc/${question.readUInt32LE(8)}`;
  const number = question.readInt32LE(16);
  const [, naming] = CALLS.find(([name]) => callNumber(name) === number) ?? [];
  const int = (at: number): number => question.readInt32LE(32 + 8 * at);
  const text = (at: number): string =>
    readString(proc, question.readBigUInt64LE(32 + 8 * at));
  if (naming === 'path' || naming === 'link')
    return resolveFor(proc, AT_CWD, text(0), naming === 'path');
  const flags = typeof naming === 'number' ? int(naming) : 0;
  const path = naming === 'fd' ? '' : text(1);
  return resolveFor(proc, int(0), path, !(flags & AT_NOFOLLOW));
}

/** In Latin-1, so that a name in any encoding keeps its bytes. */
function readString(proc: string, address: bigint): string {
  if (!address) return '';
  const bytes = Buffer.alloc(PATH_MAX + 1);
  const memory = openSync(`${proc}/mem`, 'r');
  try {
    readSync(memory, bytes, 0, PATH_MAX, address);
  } finally {
    closeSync(memory);
  }
  return bytes.toString('latin1', 0, bytes.indexOf(0));
}

function resolveFor(
  proc: string,
  from: number,
  path: string,
  follow: boolean,
): string {
  const start = from === AT_CWD ? `${proc}/cwd` : `${proc}/fd/${from}`;
  if (!path) return readlinkSync(start);
  const whole = path.startsWith('/')
    ? path.replace(/^\/(proc\/self|dev(?=\/fd))(?=\/)/, proc)
    : `${start}/${path}`;
  const flags = O_PATH_CLOEXEC | (follow ? 0 : constants.O_NOFOLLOW);
  const fd = openSync(Buffer.from(whole, 'latin1'), flags);
  try {
    return readlinkSync(`/proc/self/fd/${fd}`);
  } finally {
    closeSync(fd);
  }
}
