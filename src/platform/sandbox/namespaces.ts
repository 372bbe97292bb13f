import { cString, type Kernel } from './kernel.ts';
import type { Plan } from './plan.ts';
import { FAMILY } from './seccomp.ts';

const [NEW_MOUNTS, NEW_IPC, NEW_NET] = [0x2_0000, 0x800_0000, 0x4000_0000];
const [AT_CWD, AT_RECURSIVE] = [-100, 0x8000];

/** Whether this thread now has a network of its own, with only a loopback. */
export function enterNamespaces(kernel: Kernel): boolean {
  if (kernel.call('unshare', NEW_NET | NEW_MOUNTS | NEW_IPC) < 0) return false;
  const [SOCK_DGRAM_CLOEXEC, SIOCSIFFLAGS, IFF_UP] = [0x8_0002, 0x8914, 1];
  const request = Buffer.alloc(40);
  request.write('lo');
  request.writeUInt16LE(IFF_UP, 16);
  const socket = kernel.must('socket', FAMILY.inet, SOCK_DGRAM_CLOEXEC);
  kernel.must('ioctl', socket, SIOCSIFFLAGS, request);
  return true;
}

/**
 * Mounts all read-only but what the plan lets commands write. Unlike Landlock,
 * that holds for modes and dates too. False where mounting is not allowed.
 */
export function mountReadOnly(kernel: Kernel, plan: Plan): boolean {
  const RECURSIVE_SLAVE = 0x8_4000;
  if (kernel.call('mount', 0, cString('/'), 0, RECURSIVE_SLAVE) < 0)
    return false;
  const mounts = [...plan.writable, ...plan.locked]
    .map((path, at) => ({
      path,
      isLocked: at >= plan.writable.length,
      attach: copyMount(kernel, path),
    }))
    .sort((a, b) => a.path.length - b.path.length);
  makeReadOnly(kernel, '/');
  for (const { path, isLocked, attach } of mounts) {
    attach();
    if (isLocked) makeReadOnly(kernel, path);
  }
  return true;
}

/** Returns the folders, of shared memory and terminals, that are now private. */
export function mountPrivate(kernel: Kernel): string[] {
  const mount = (type: string, path: string): string[] => {
    const name = cString(type);
    return kernel.call('mount', name, cString(path), name) < 0 ? [] : [path];
  };
  const terminals = mount('devpts', '/dev/pts');
  if (terminals.length > 0) terminals.push('/dev/ptmx');
  return [...mount('tmpfs', '/dev/shm'), ...terminals];
}

/** Copies a folder's mount as it is now. What it returns puts the copy on top. */
function copyMount(kernel: Kernel, path: string): () => void {
  const [CLONE_CLOEXEC, FROM_DESCRIPTOR] = [0x8_0001, 4];
  const name = cString(path);
  const flags = CLONE_CLOEXEC | AT_RECURSIVE;
  const copy = kernel.must('open_tree', AT_CWD, name, flags);
  return () =>
    kernel.must('move_mount', copy, cString(''), AT_CWD, name, FROM_DESCRIPTOR);
}

function makeReadOnly(kernel: Kernel, path: string): void {
  const change = BigUint64Array.of(1n, 0n, 0n, 0n);
  kernel.must('mount_setattr', AT_CWD, cString(path), AT_RECURSIVE, change, 32);
}
