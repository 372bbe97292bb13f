import { constants, openSync } from 'node:fs';
import { type Call, callNumber, type Kernel } from './kernel.ts';
import { type Plan, ruleAt } from './plan.ts';
import { notifyOnCalls } from './seccomp.ts';
import { SocketSupervisor } from './socket-supervisor.ts';
import { AT_CWD, type Outcome, Syscall } from './syscall.ts';

/**
 * How a call names its file: by a path, a link's own path, a descriptor, or a
 * folder's descriptor and a path. A number is that last, with flags there.
 */
type PathArgument = 'path' | 'link' | 'fd' | 'at' | number;

const CALLS: [Call, PathArgument][] = [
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
const SOCKET_CALLS = ['socket', 'bind', 'listen', 'connect'] as const;
const [AT_NOFOLLOW, EPERM, TIOCGPTPEER] = [0x100, 1, 0x5441];

/**
 * Stands in for namespaces. Landlock has no say over a file's mode, owner, dates
 * or attributes, cannot tell loopback from other hosts, and cannot tell a new
 * terminal from the user's. So the kernel asks this process about such calls.
 */
export class SyscallSupervisor {
  readonly #listener: number;
  readonly #sockets: SocketSupervisor;

  /** Binds all that this thread starts from now on. */
  constructor(
    private readonly kernel: Kernel,
    private readonly plan: Plan,
  ) {
    const [a = 0, b = 0] = crypto.getRandomValues(new Uint32Array(2));
    kernel.forbidNewPrivileges();
    const calls = [...CALLS.map(([name]) => name), ...SOCKET_CALLS];
    this.#sockets = new SocketSupervisor(kernel, plan, [a, b]);
    this.#listener = notifyOnCalls(kernel, calls, TIOCGPTPEER, [a, b]);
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
    const RECEIVE = 0xc050_2100;
    const data = Buffer.alloc(80);
    if (this.kernel.call('ioctl', this.#listener, RECEIVE, data) < 0) return;
    const call = new Syscall(this.kernel, this.#listener, data);
    try {
      call.finish(this.#decide(call));
    } catch (error) {
      call.finish(-Math.abs((error as NodeJS.ErrnoException).errno || EPERM));
    }
  }

  #decide(call: Syscall): Outcome {
    const name = SOCKET_CALLS.find((one) => callNumber(one) === call.number);
    if (name) return this.#sockets[name](call);
    if (call.number === callNumber('ioctl')) return openTerminal(call);
    const file = fileOf(call);
    // A pipe or a socket has no path.
    const allowed =
      !file.startsWith('/') ||
      ruleAt(this.plan.rules, file)?.access === 'write';
    return allowed ? 'continue' : -EPERM;
  }
}

/** Opens the other end of a terminal whose master the caller holds. */
function openTerminal(call: Syscall): Outcome {
  const index = call.field(`fdinfo/${call.int(0)}`, 'tty-index');
  if (!index) return -EPERM;
  const fd = openSync(
    `/dev/pts/${index}`,
    constants.O_RDWR | constants.O_NOCTTY,
  );
  return call.give(fd, call.int(2));
}

/** The real path of the file that the call is about. */
function fileOf(call: Syscall): string {
  const [, naming] =
    CALLS.find(([name]) => callNumber(name) === call.number) ?? [];
  const real = (path: string): string => path;
  if (naming === 'path' || naming === 'link')
    return call.withFile(AT_CWD, call.text(0), naming === 'path', real);
  const flags = typeof naming === 'number' ? call.int(naming) : 0;
  const path = naming === 'fd' ? '' : call.text(1);
  return call.withFile(call.int(0), path, !(flags & AT_NOFOLLOW), real);
}
