import { ptr } from 'bun:ffi';
import { type Call, callNumber, type Kernel } from './kernel.ts';

type Instruction = [code: number, ifTrue: number, ifFalse: number, k: number];

export const FAMILY = { unix: 1, inet: 2, inet6: 10, netlink: 16 };
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [32, 84, 21, 53, 6];
const [NUMBER, ARCH, FIRST_ARGUMENT] = [0, 4, 16];
const MSG_FASTOPEN = 0x2000_0000;
export const [SOCK_STREAM, SOCK_SEQPACKET] = [1, 5];
const X32_CALLS = 0x4000_0000;
const ALLOW: Instruction = [RETURN, 0, 0, 0x7fff_0000];
const EPERM: Instruction = [RETURN, 0, 0, 0x5_0001];
const REFER: Instruction = [RETURN, 0, 0, 0x7fc0_0000];
const [ALL_THREADS, NEW_LISTENER, UNINTERRUPTED] = [1, 8, 32];
/** A ring can open sockets unseen, and key rings hold credentials. */
const FORBIDDEN: Call[] = [
  'io_uring_setup',
  'keyctl',
  'add_key',
  'request_key',
];

function when(value: number, body: Instruction[]): Instruction[] {
  return [[IF_EQUAL, 0, body.length, value], ...body];
}

function only(values: number[]): Instruction[] {
  return [...values.flatMap((value) => when(value, [ALLOW])), EPERM];
}

function argument(at: number): Instruction {
  return [LOAD, 0, 0, FIRST_ARGUMENT + 8 * at];
}

/**
 * Lets every thread, and all children, open only Unix, IP and netlink sockets.
 * On a network that is not `isolated`, it also closes the ways to send that
 * need no `connect`, which the supervisor would not see.
 */
export function limitSockets(kernel: Kernel, isolated: boolean): void {
  const noFastOpen = (name: Call, flags: number): Instruction[] =>
    when(callNumber(name), [
      argument(flags),
      [AND, 0, 0, MSG_FASTOPEN],
      ...only([0]),
    ]);
  const unconnected: Instruction[] = [
    // One of a pair of datagram sockets can still send to any path.
    ...when(callNumber('socketpair'), [
      argument(1),
      [AND, 0, 0, 0xf],
      ...only([SOCK_STREAM, SOCK_SEQPACKET]),
    ]),
    ...noFastOpen('sendto', 3),
    ...noFastOpen('sendmsg', 2),
    ...noFastOpen('sendmmsg', 3),
  ];
  const stuckThread = install(kernel, ALL_THREADS, [
    [LOAD, 0, 0, ARCH],
    [IF_EQUAL, 1, 0, process.arch === 'arm64' ? 0xc000_00b7 : 0xc000_003e],
    EPERM,
    [LOAD, 0, 0, NUMBER],
    [IF_AT_LEAST, 0, 1, X32_CALLS],
    EPERM,
    ...FORBIDDEN.flatMap((name) => when(callNumber(name), [EPERM])),
    ...(isolated ? [] : unconnected),
    ...when(callNumber('socket'), [
      argument(0),
      ...only(Object.values(FAMILY)),
    ]),
    ALLOW,
  ]);
  if (stuckThread) throw new Error('the kernel refused the seccomp filter');
}

/**
 * Makes these calls, and one `ioctl`, wait for an answer on the descriptor that
 * it returns. The caller is bound too, so a call whose fourth and fifth arguments
 * are the secret `password` goes through.
 */
export function notifyOnCalls(
  kernel: Kernel,
  calls: Call[],
  ioctl: number,
  password: readonly [number, number],
): number {
  const refer: Instruction[] = [
    argument(3),
    ...when(password[0], [argument(4), ...when(password[1], [ALLOW])]),
    REFER,
  ];
  return install(kernel, NEW_LISTENER | UNINTERRUPTED, [
    [LOAD, 0, 0, NUMBER],
    ...calls.flatMap((name) => when(callNumber(name), refer)),
    ...when(callNumber('ioctl'), [argument(1), ...when(ioctl, [REFER])]),
    ALLOW,
  ]);
}

function install(
  kernel: Kernel,
  flags: number,
  program: Instruction[],
): number {
  const SET_MODE_FILTER = 1;
  const code = new Uint32Array(
    program.flatMap(([op, yes, no, k]) => [op | (yes << 16) | (no << 24), k]),
  );
  const header = BigUint64Array.from([program.length, ptr(code)], BigInt);
  return kernel.must('seccomp', SET_MODE_FILTER, flags, header);
}
