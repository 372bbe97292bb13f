import { ptr } from 'bun:ffi';
import { dirname } from 'node:path';
import { killDescendants } from '../process-tree.ts';
import { helperArgv } from './backends.ts';
import { cString, Kernel } from './kernel.ts';
import { ABI, CONNECT_UNIX, READ, READ_WRITE, Ruleset } from './landlock.ts';
import { enterNamespaces, mountPlan, mountPrivate } from './namespaces.ts';
import { isWithin, type Plan, pathsWith } from './plan.ts';
import { limitSockets } from './seccomp.ts';
import { SyscallSupervisor } from './supervisor.ts';

const DEVICES = [
  '/dev/null',
  '/dev/zero',
  '/dev/full',
  '/dev/tty',
  '/dev/ptmx',
];

/** A plan, with how the container was made. */
export interface JailPlan extends Plan {
  /** It has mounts and a network of its own. */
  isolated?: boolean;
  devices?: string[];
}

/** The Landlock backend. Stays outside, to end what a killed helper leaves. */
export async function watch(plan: JailPlan): Promise<void> {
  const kernel = new Kernel();
  // Read-only mounts make up for a Landlock that cannot refuse truncation.
  if (kernel.landlockAbi < (plan.isolated ? ABI.renames : ABI.truncate))
    throw new Error(
      `it needs Landlock in Linux ${plan.isolated ? '5.19' : '6.2'}`,
    );
  kernel.adoptOrphans();
  const devices = [...DEVICES];
  if (plan.isolated) {
    enterNamespaces(kernel);
    mountPlan(kernel, plan);
    devices.push(...mountPrivate(kernel));
  } else {
    const writable = pathsWith(plan, 'write');
    const exposed = pathsWith(plan, 'hidden').find((path) =>
      writable.some((folder) => isWithin(folder, path)),
    );
    if (exposed)
      throw new Error(`it cannot hide ${exposed} in a writable folder`);
  }
  const supervisor = plan.isolated
    ? undefined
    : new SyscallSupervisor(kernel, plan);
  const helper = Bun.spawn(helperArgv('jail', { ...plan, devices }), {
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
  const { isolated = false, devices = [] } = plan;
  const rules = allowWrites(kernel, plan, devices);
  // Where there are mounts, they do the hiding.
  const hidden = isolated ? [] : [...pathsWith(plan, 'hidden'), '/dev/pts'];
  for (const path of ['/', ...pathsWith(plan, 'read')])
    rules.allowReadingExcept(hidden, path);
  dropCapabilities(kernel);
  kernel.forbidNewPrivileges();
  rules.enforce({ allThreads: false });
  limitSockets(kernel, isolated);
}

/** Closes what bubblewrap leaves open: socket files that appear in read-only folders. */
export function seal(kernel: Kernel, plan: Plan): void {
  kernel.forbidNewPrivileges();
  if (kernel.landlockAbi >= ABI.unixSockets) {
    const rules = allowWrites(kernel, plan, ['/dev']);
    rules.allow('/', READ);
    rules.enforce({ allThreads: true });
  }
  limitSockets(kernel, true);
}

function allowWrites(kernel: Kernel, plan: Plan, devices: string[]): Ruleset {
  const rules = new Ruleset(kernel);
  for (const path of [...pathsWith(plan, 'write', 'scratch'), ...devices])
    rules.allow(path, READ_WRITE);
  if (plan.bridge) rules.allow(dirname(plan.bridge), CONNECT_UNIX);
  return rules;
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
