import { ptr } from 'bun:ffi';
import { isInside } from '../paths.ts';
import { killDescendants } from '../process-tree.ts';
import { helperArgv } from './backends.ts';
import { cString, Kernel } from './kernel.ts';
import { ABI, landlockAbi, READ, READ_WRITE, Ruleset } from './landlock.ts';
import { enterNamespaces, mountPrivate, mountReadOnly } from './namespaces.ts';
import type { Plan } from './plan.ts';
import { FAMILY, limitSockets } from './seccomp.ts';
import { SyscallSupervisor } from './supervisor.ts';

const DEVICES = ['/dev/null', '/dev/zero', '/dev/full', '/dev/tty'];
const NETWORK = [FAMILY.inet, FAMILY.inet6, FAMILY.netlink];

/** A plan, with what the namespaces came to. */
export interface JailPlan extends Plan {
  isolated: boolean;
  devices: string[];
}

/** The Landlock backend. Stays outside, to end what a killed helper leaves. */
export async function watch(plan: Plan): Promise<void> {
  const exposed = plan.hidden.find((path) =>
    plan.writable.some((folder) => isInside(folder, path)),
  );
  if (exposed) throw new Error(`it cannot hide ${exposed} in the project`);
  const kernel = new Kernel();
  kernel.adoptOrphans();
  const isolated = enterNamespaces(kernel);
  const mounted = isolated && mountReadOnly(kernel, plan);
  const devices = mounted ? [...DEVICES, ...mountPrivate(kernel)] : DEVICES;
  const supervisor = mounted
    ? undefined
    : new SyscallSupervisor(kernel, plan.writable);
  const inner: JailPlan = { ...plan, isolated, devices };
  const helper = Bun.spawn(helperArgv('jail', inner), {
    stdio: ['inherit', 'inherit', 'inherit'],
    env: {},
  });
  supervisor?.serve(helper.pid);
  await helper.exited;
  killDescendants();
}

/** Confines this thread, then becomes the helper, which sheds the others. */
export function jail(plan: JailPlan): never {
  const kernel = new Kernel();
  confine(kernel, plan);
  const words = helperArgv('serve', plan).map(cString);
  const argv = BigUint64Array.from([...words.map((w) => ptr(w)), 0], BigInt);
  kernel.libc.execv(cString(process.execPath), argv);
  throw new Error(`it cannot run ${words[0]}`);
}

function confine(kernel: Kernel, plan: JailPlan): void {
  const { isolated, devices } = plan;
  const rules = new Ruleset(kernel, { tcp: isolated });
  rules.allowReadingExcept(plan.hidden);
  for (const path of plan.readable) rules.allow(path, READ);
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
