import {
  closeSync,
  constants,
  openSync,
  readFileSync,
  statSync,
  writeSync,
} from 'node:fs';
import { cString, type Kernel, unixAddress } from './kernel.ts';
import { tcpListeners, unixSockets } from './listeners.ts';
import { encode, type PortPolicy, type SupervisorEvent } from './messages.ts';
import { type Plan, ruleAt } from './plan.ts';
import { FAMILY, SOCK_SEQPACKET, SOCK_STREAM } from './seccomp.ts';
import { AT_CWD, O_CLOEXEC, type Outcome, type Syscall } from './syscall.ts';

const [EPERM, EACCES, EADDRINUSE, ENETUNREACH, ECONNREFUSED] = [
  1, 13, 98, 101, 111,
];
const MAX_ADDRESS_BYTES = 128;
/** Where minicode keeps the `PortPolicy` up to date. */
const POLICY_FD = 3;
/** In hexadecimal: 127.x and 0.0.0.0, alone or mapped to IPv6, and `::1` and `::`. */
const LOOPBACK = /^((0{20}f{4})?(7f.{6}|0{8})|0{31}[01])$/;

/**
 * Keeps commands that share the host's network to their own servers and the
 * allowed ports. It makes each connection itself: if the kernel did, another
 * thread could change the address after it was judged.
 */
export class SocketSupervisor {
  /** The inodes of the sockets that commands listen on. */
  readonly #own = new Set<number>();
  readonly #listeningProcesses = new Set<number>();
  readonly #policy = openSync(`/proc/self/fd/${POLICY_FD}`, 'r');

  constructor(
    private readonly kernel: Kernel,
    private readonly plan: Plan,
    private readonly password: readonly [number, number],
  ) {
    closeSync(POLICY_FD);
  }

  socket(call: Syscall): Outcome {
    const [family, type, protocol] = [call.int(0), call.int(1), call.int(2)];
    const [NETLINK_ROUTE, TCP] = [0, 6];
    // Listing the network interfaces needs it.
    if (family === FAMILY.netlink)
      return protocol === NETLINK_ROUTE ? 'continue' : -EPERM;
    const kind = type & 0xf;
    if (family === FAMILY.unix)
      return kind === SOCK_STREAM || kind === SOCK_SEQPACKET
        ? 'continue'
        : -EPERM;
    if (kind !== SOCK_STREAM || (protocol !== 0 && protocol !== TCP))
      return unreachable(EPERM);
    const fd = this.#open(family, type);
    return fd < 0 ? fd : call.give(fd, type);
  }

  bind(call: Syscall): Outcome {
    const address = addressOf(call);
    const isReserved =
      isIp(address) &&
      this.#readPolicy().reserved.includes(address.readUInt16BE(2));
    return isReserved ? -EADDRINUSE : 'continue';
  }

  listen(call: Syscall): Outcome {
    const inode = statSync(`${call.proc}/fd/${call.int(0)}`).ino;
    this.#own.add(inode);
    this.#listeningProcesses.add(Number(call.field('status', 'Tgid')));
    report({ type: 'listen', inode });
    return 'continue';
  }

  connect(call: Syscall): Outcome {
    const address = addressOf(call);
    if (address.readUInt16LE(0) === FAMILY.unix)
      return this.#connectUnix(call, address);
    const host =
      address.readUInt16LE(0) === FAMILY.inet
        ? address.subarray(4, 8)
        : address.subarray(8, 24);
    if (!isIp(address) || !LOOPBACK.test(host.toHex()))
      return unreachable(ENETUNREACH);
    const port = address.readUInt16BE(2);
    const { allowed, own } = this.#readPolicy();
    if (allowed.includes(port)) return this.#connect(call, address);
    const there = tcpListeners(this.#trusted()).filter(
      (one) => one.port === port,
    );
    if (there.length === 0) return -ECONNREFUSED;
    if (there.every(({ inode }) => this.#own.has(inode) || own.includes(inode)))
      return this.#connect(call, address);
    report({ type: 'refused', port });
    return -ECONNREFUSED;
  }

  /**
   * A path says nothing, since a command can move the user's socket out of the
   * shared temp folder. So the connection is made first, and handed over only if
   * a command is at its other end.
   */
  #connectUnix(call: Syscall, given: Buffer): Outcome {
    const [SOL_SOCKET, SO_PEERCRED, EPROTOTYPE] = [1, 17, 91];
    const connect = (address: Buffer): Outcome => {
      const first = this.#connectNew(address, SOCK_STREAM);
      const fd =
        first === -EPROTOTYPE
          ? this.#connectNew(address, SOCK_SEQPACKET)
          : first;
      if (fd < 0) return fd;
      const peer = new Int32Array(3);
      this.kernel.call(
        'getsockopt',
        fd,
        SOL_SOCKET,
        SO_PEERCRED,
        peer,
        Uint32Array.of(peer.byteLength),
      );
      if (this.#listeningProcesses.has(peer[0] ?? 0))
        return this.#replace(call, fd);
      closeSync(fd);
      return -EACCES;
    };
    const [path = ''] = given.toString('latin1', 2).split('\0');
    if (!path) return this.#isOwnName(given) ? connect(given) : -ECONNREFUSED;
    return call.withFile(AT_CWD, path, true, (real, fd) =>
      ruleAt(this.plan.rules, real)?.access === 'write'
        ? connect(unixAddress(`/proc/self/fd/${fd}`))
        : -EACCES,
    );
  }

  /** Even a connection that is dropped at once can start a service, so an abstract name is checked first. */
  #isOwnName(address: Buffer): boolean {
    const wanted = address.toString('latin1', 2).replaceAll('\0', '@');
    return unixSockets().some(
      ({ name, inode }) => name === wanted && this.#own.has(inode),
    );
  }

  #connect(call: Syscall, address: Buffer): Outcome {
    const { kernel } = this;
    const caller = kernel.must(
      'pidfd_open',
      Number(call.field('status', 'Tgid')),
    );
    const copy = kernel.call('pidfd_getfd', caller, call.int(0), 0);
    closeSync(caller);
    if (copy < 0) {
      // Docker refuses `pidfd_getfd`.
      const fd = this.#connectNew(address, SOCK_STREAM);
      return fd < 0 ? fd : this.#replace(call, fd);
    }
    const result = kernel.call(
      'connect',
      copy,
      address,
      address.length,
      ...this.password,
    );
    closeSync(copy);
    return result;
  }

  /** A connected socket of this process, or minus an error's number. */
  #connectNew(address: Buffer, type: number): number {
    const fd = this.#open(address.readUInt16LE(0), type);
    if (fd < 0) return fd;
    const result = this.kernel.call(
      'connect',
      fd,
      address,
      address.length,
      ...this.password,
    );
    if (result < 0) closeSync(fd);
    return result < 0 ? result : fd;
  }

  /** Puts `fd` in the place of the socket that the caller wanted to connect. */
  #replace(call: Syscall, fd: number): Outcome {
    const F_SETFL = 4;
    const flags = Number.parseInt(
      call.field(`fdinfo/${call.int(0)}`, 'flags') ?? '0',
      8,
    );
    this.kernel.call('fcntl', fd, F_SETFL, flags & constants.O_NONBLOCK);
    return Math.min(call.give(fd, flags, call.int(0)), 0);
  }

  /** An IP socket is tied to the loopback device, so that even `0.0.0.0` is not seen from outside. */
  #open(family: number, type: number): number {
    const [SOL_SOCKET, SO_BINDTODEVICE] = [1, 25];
    const fd = this.kernel.call(
      'socket',
      family,
      type | O_CLOEXEC,
      0,
      ...this.password,
    );
    if (fd < 0 || family === FAMILY.unix) return fd;
    const tied = this.kernel.call(
      'setsockopt',
      fd,
      SOL_SOCKET,
      SO_BINDTODEVICE,
      cString('lo'),
      3,
    );
    if (tied < 0) closeSync(fd);
    return tied < 0 ? tied : fd;
  }

  /** Makes calls that this process would otherwise be asked about itself. */
  #trusted(): Pick<Kernel, 'must'> {
    return {
      must: (name, ...args) =>
        this.kernel.must(name, ...args, ...this.password),
    };
  }

  #readPolicy(): PortPolicy {
    const [line] = readFileSync(`/proc/self/fd/${this.#policy}`, 'utf8').split(
      '\n',
    );
    return line ? JSON.parse(line) : { allowed: [], reserved: [], own: [] };
  }
}

function addressOf(call: Syscall): Buffer {
  return call.bytes(1, Math.max(2, Math.min(call.int(2), MAX_ADDRESS_BYTES)));
}

function isIp(address: Buffer): boolean {
  const family = address.readUInt16LE(0);
  return (
    (family === FAMILY.inet || family === FAMILY.inet6) && address.length >= 16
  );
}

function unreachable(error: number): Outcome {
  report({ type: 'unreachable' });
  return -error;
}

function report(event: SupervisorEvent): void {
  writeSync(2, encode(event));
}
