import { ptr } from 'bun:ffi';
import { killDescendants } from '../process-tree.ts';
import { helperArgv } from './backends.ts';
import { cString, Kernel } from './kernel.ts';
import { ABI, landlockAbi, READ, READ_WRITE, Ruleset } from './landlock.ts';
import { holds, type Plan } from './plan.ts';
import { FAMILY, limitSockets } from './seccomp.ts';

const [NEW_MOUNTS, NEW_IPC, NEW_NET] = [0x2_0000, 0x800_0000, 0x4000_0000];
const DEVICES = ['/dev/null', '/dev/zero', '/dev/full', '/dev/tty'];
const NETWORK = [FAMILY.inet, FAMILY.inet6, FAMILY.netlink];

/** The Landlock backend. Stays outside, to end what a killed helper leaves. */
export function watch(plan: Plan): void {
  const exposed = plan.hidden.find((path) =>
    plan.writable.some((folder) => holds(folder, path)),
  );
  if (exposed) throw new Error(`it cannot hide ${exposed} in the project`);
  new Kernel().adoptOrphans();
  Bun.spawnSync(helperArgv('jail', plan), {
    stdio: ['inherit', 'inherit', 'inherit'],
    env: {},
  });
  killDescendants();
}

/** Confines this thread, then becomes the helper, which sheds the others. */
export function jail(plan: Plan): never {
  const kernel = new Kernel();
  confine(kernel, plan);
  const words = helperArgv('serve', plan).map(cString);
  const argv = BigUint64Array.from([...words.map((w) => ptr(w)), 0], BigInt);
  kernel.libc.execv(cString(process.execPath), argv);
  throw new Error(`it cannot run ${words[0]}`);
}

function confine(kernel: Kernel, plan: Plan): void {
  const isolated = enterNamespaces(kernel);
  const rules = new Ruleset(kernel, { tcp: isolated });
  rules.allowReadingExcept(plan.hidden);
  for (const path of plan.readable) rules.allow(path, READ);
  const devices = isolated ? [...DEVICES, ...mountPrivate(kernel)] : DEVICES;
  for (const path of [...plan.writable, ...devices]) {
    rules.allow(path, READ_WRITE);
  }
  dropCapabilities(kernel);
  kernel.forbidNewPrivileges();
  rules.enforce({ allThreads: false });
  const unix =
    isolated && landlockAbi(kernel) >= ABI.unixSockets ? [FAMILY.unix] : [];
  limitSockets(kernel, isolated ? [...NETWORK, ...unix] : []);
}

/** Closes what bubblewrap leaves open: socket files in read-only folders. */
export function seal(plan: Plan): void {
  const kernel = new Kernel();
  kernel.forbidNewPrivileges();
  const byPath = landlockAbi(kernel) >= ABI.unixSockets;
  if (byPath) {
    const rules = new Ruleset(kernel, { tcp: true });
    rules.allow('/', READ);
    for (const path of [...plan.writable, '/dev'])
      rules.allow(path, READ_WRITE);
    rules.enforce({ allThreads: true });
  }
  limitSockets(kernel, byPath ? [...NETWORK, FAMILY.unix] : NETWORK);
}

/** Whether the process now has a network of its own, with only a loopback. */
function enterNamespaces(kernel: Kernel): boolean {
  if (kernel.call('unshare', NEW_NET | NEW_MOUNTS | NEW_IPC) < 0) return false;
  raiseLoopback(kernel);
  return true;
}

function raiseLoopback(kernel: Kernel): void {
  const [SOCK_DGRAM_CLOEXEC, SIOCSIFFLAGS, IFF_UP] = [0x8_0002, 0x8914, 1];
  const request = Buffer.alloc(40);
  request.write('lo');
  request.writeUInt16LE(IFF_UP, 16);
  const socket = kernel.must('socket', FAMILY.inet, SOCK_DGRAM_CLOEXEC);
  kernel.must('ioctl', socket, SIOCSIFFLAGS, request);
}

/** Returns the folders, of shared memory and terminals, that are now private. */
function mountPrivate(kernel: Kernel): string[] {
  const RECURSIVE_SLAVE = 0x8_4000;
  if (kernel.call('mount', 0, cString('/'), 0, RECURSIVE_SLAVE) < 0) return [];
  const mount = (type: string, path: string): string[] => {
    const name = cString(type);
    return kernel.call('mount', name, cString(path), name) < 0 ? [] : [path];
  };
  const terminals = mount('devpts', '/dev/pts');
  if (terminals.length > 0) terminals.push('/dev/ptmx');
  return [...mount('tmpfs', '/dev/shm'), ...terminals];
}

/** Root keeps one, since it often works in somebody else's project. */
function dropCapabilities(kernel: Kernel): void {
  const header = Uint32Array.of(0x2008_0522, 0);
  const keep = (bits: number): Uint32Array =>
    Uint32Array.of(bits, bits, 0, 0, 0, 0);
  const DAC_OVERRIDE = 1 << 1;
  const root = process.geteuid?.() === 0;
  if (root && kernel.call('capset', header, keep(DAC_OVERRIDE)) === 0) return;
  kernel.must('capset', header, keep(0));
}
