import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cString, type Kernel } from './kernel.ts';
import type { PathRule, Plan } from './plan.ts';
import { FAMILY } from './seccomp.ts';

const [NEW_MOUNTS, NEW_IPC, NEW_NET] = [0x2_0000, 0x800_0000, 0x4000_0000];
const [AT_CWD, AT_RECURSIVE] = [-100, 0x8000];
const [CLONE_CLOEXEC, FROM_DESCRIPTOR] = [0x8_0001, 4];
const [READ_ONLY, NO_DEVICES] = [1, 4];

/** Gives this thread mounts of its own, and a network with only a loopback. */
export function enterNamespaces(kernel: Kernel): void {
  kernel.must('unshare', NEW_NET | NEW_MOUNTS | NEW_IPC);
  const [SOCK_DGRAM_CLOEXEC, SIOCSIFFLAGS, IFF_UP] = [0x8_0002, 0x8914, 1];
  const request = Buffer.alloc(40);
  request.write('lo');
  request.writeUInt16LE(IFF_UP, 16);
  const socket = kernel.must('socket', FAMILY.inet, SOCK_DGRAM_CLOEXEC);
  kernel.must('ioctl', socket, SIOCSIFFLAGS, request);
}

/** Mounts all read-only, and then each rule on top, as bubblewrap would. */
export function mountPlan(kernel: Kernel, { rules }: Plan): void {
  const RECURSIVE_SLAVE = 0x8_4000;
  kernel.must('mount', 0, cString('/'), 0, RECURSIVE_SLAVE);
  // Each source is copied first, since an earlier mount may cover it.
  const steps = rules.map((rule) => prepareMount(kernel, rule));
  restrict(kernel, '/', READ_ONLY, AT_RECURSIVE);
  for (const step of steps) step();
  for (const { path, access, isFile } of rules) {
    if (access === 'hidden')
      restrict(kernel, path, isFile ? READ_ONLY | NO_DEVICES : READ_ONLY, 0);
  }
}

function prepareMount(kernel: Kernel, rule: PathRule): () => void {
  const { path, access, isFile, source = path } = rule;
  const name = cString(path);
  const isEmpty = access === 'hidden' && !isFile;
  const copy =
    access === 'link' || isEmpty
      ? undefined
      : kernel.must(
          'open_tree',
          AT_CWD,
          cString(access === 'hidden' ? '/dev/null' : source),
          CLONE_CLOEXEC | AT_RECURSIVE,
        );
  return () => {
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      if (access === 'link') symlinkSync(source, path);
      else if (isFile) writeFileSync(path, '');
      else mkdirSync(path);
    }
    if (isEmpty) kernel.must('mount', cString('tmpfs'), name, cString('tmpfs'));
    if (copy === undefined) return;
    kernel.must('move_mount', copy, cString(''), AT_CWD, name, FROM_DESCRIPTOR);
    if (access === 'read') restrict(kernel, path, READ_ONLY, AT_RECURSIVE);
  };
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

function restrict(
  kernel: Kernel,
  path: string,
  attributes: number,
  flags: number,
): void {
  const change = BigUint64Array.of(BigInt(attributes), 0n, 0n, 0n);
  kernel.must('mount_setattr', AT_CWD, cString(path), flags, change, 32);
}
