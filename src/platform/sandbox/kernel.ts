import { dlopen, type Pointer, ptr, read } from 'bun:ffi';

/** Linux's numbers for each call, on x64 and on arm64; -1 where it has none. */
const NUMBERS = {
  ioctl: [16, 29],
  socket: [41, 198],
  socketpair: [53, 199],
  connect: [42, 203],
  bind: [49, 200],
  listen: [50, 201],
  accept4: [288, 242],
  setsockopt: [54, 208],
  getsockopt: [55, 209],
  sendto: [44, 206],
  sendmsg: [46, 211],
  sendmmsg: [307, 269],
  recvmsg: [47, 212],
  fcntl: [72, 25],
  pidfd_getfd: [438, 438],
  capset: [126, 91],
  wait4: [61, 260],
  prctl: [157, 167],
  mount: [165, 40],
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  unshare: [272, 97],
  seccomp: [317, 277],
  io_uring_setup: [425, 425],
  open_tree: [428, 428],
  move_mount: [429, 429],
  mount_setattr: [442, 442],
  pidfd_open: [434, 434],
  ppoll: [271, 73],
  landlock_create_ruleset: [444, 444],
  landlock_add_rule: [445, 445],
  landlock_restrict_self: [446, 446],
  chmod: [90, -1],
  fchmod: [91, 52],
  fchmodat: [268, 53],
  fchmodat2: [452, 452],
  chown: [92, -1],
  lchown: [94, -1],
  fchown: [93, 55],
  fchownat: [260, 54],
  utime: [132, -1],
  utimes: [235, -1],
  futimesat: [261, -1],
  utimensat: [280, 88],
  setxattr: [188, 5],
  lsetxattr: [189, 6],
  fsetxattr: [190, 7],
  setxattrat: [463, 463],
  removexattr: [197, 14],
  lremovexattr: [198, 15],
  fremovexattr: [199, 16],
  removexattrat: [466, 466],
} as const;

export const O_PATH_CLOEXEC = 0o12000000;

export type Call = keyof typeof NUMBERS;
type Argument = number | NodeJS.TypedArray;

export function callNumber(name: Call): number {
  return NUMBERS[name][process.arch === 'arm64' ? 1 : 0];
}

export function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}

/** A `struct sockaddr_un`. */
export function unixAddress(path: string): Buffer {
  return Buffer.concat([Buffer.of(1, 0), cString(path)]);
}

/** The system calls that Bun has no API for. */
export class Kernel {
  readonly libc = dlopen('libc.so.6', {
    syscall: {
      args: ['i64', 'i64', 'i64', 'i64', 'i64', 'i64'],
      returns: 'int',
    },
    execv: { args: ['ptr', 'ptr'], returns: 'int' },
    __errno_location: { returns: 'ptr' },
  }).symbols;
  readonly #errno = this.libc.__errno_location() as Pointer;
  #landlockAbi: number | undefined;

  /** Negative where there is no Landlock. */
  get landlockAbi(): number {
    this.#landlockAbi ??= this.call('landlock_create_ruleset', 0, 0, 1);
    return this.#landlockAbi;
  }

  /** If it failed, minus the error's number. */
  call(name: Call, ...args: Argument[]): number {
    const [a = 0, b = 0, c = 0, d = 0, e = 0] = args.map((arg) =>
      typeof arg === 'number' ? arg : ptr(arg),
    );
    const result = this.libc.syscall(callNumber(name), a, b, c, d, e);
    return result < 0 ? -read.i32(this.#errno) : result;
  }

  must(name: Call, ...args: Argument[]): number {
    const result = this.call(name, ...args);
    if (result < 0) throw new Error(`the kernel refused ${name}`);
    return result;
  }

  /** Keeps what daemonises in this process's tree, where it can be ended. */
  adoptOrphans(): void {
    const PR_SET_CHILD_SUBREAPER = 36;
    this.must('prctl', PR_SET_CHILD_SUBREAPER, 1);
  }

  forbidNewPrivileges(): void {
    const PR_SET_NO_NEW_PRIVS = 38;
    this.must('prctl', PR_SET_NO_NEW_PRIVS, 1);
  }
}
