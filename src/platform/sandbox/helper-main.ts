import {
  accessSync,
  constants,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../errors.ts';
import { type Launch, startProcess } from '../process.ts';
import { childIds, hasDescendants, killDescendants } from '../process-tree.ts';
import { type JailPlan, jail, seal, watch } from './jail.ts';
import { Kernel } from './kernel.ts';
import {
  decode,
  encode,
  type HelperEvent,
  type HelperRequest,
} from './messages.ts';
import type { Plan } from './plan.ts';

const REAP_MS = 200;

type Running = Map<number, ReturnType<typeof startProcess>>;

/** The process that lives in a sandbox and starts its commands. */
export async function helperMain([role, json]: string[]): Promise<number> {
  try {
    const plan: JailPlan = JSON.parse(json ?? '');
    if (role === 'seal-and-serve') seal(plan);
    if (role === 'jail') jail(plan);
    if (role === 'watch') await watch(plan);
    else await serve(plan);
    return 0;
  } catch (error) {
    console.error((error as Error).message);
    return 1;
  }
}

/** Blocks while minicode is behind, so that a flood is not held in memory. */
function emit(event: HelperEvent): void {
  try {
    writeFileSync(1, encode(event));
  } catch {
    // minicode has ended, as the end of the input is about to show.
  }
}

/** Returns when minicode dies. */
async function serve(plan: Plan): Promise<void> {
  const running: Running = new Map();
  if (process.platform === 'linux') actAsInit(running);
  emit({ type: 'ready', locked: plan.locked.filter(isReadOnly) });
  for await (const request of decode<HelperRequest>(Bun.stdin.stream())) {
    if (request.type === 'start') void run(request.id, request.launch, running);
    else void kill(request.id, running);
  }
  for (const child of running.values()) child.killNow();
  killDescendants();
  // Only a dead minicode closes the input, so nobody else will tidy up.
  // The folder itself belongs to its parent, which is read-only here.
  for (const name of readdirSync(plan.temp)) {
    rmSync(join(plan.temp, name), { recursive: true, force: true });
  }
}

/** Not by its mode, which a command could change. */
function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) === 'EROFS' || codeOf(error) === 'EPERM';
  }
}

/** Adopts orphans, and reaps them: a zombie would still answer `kill -0`. */
function actAsInit(running: Running): void {
  const WNOHANG = 1;
  const kernel = new Kernel();
  kernel.adoptOrphans();
  setInterval(() => {
    const own = [...running.values()].map(({ pid }) => pid);
    for (const pid of childIds() ?? []) {
      if (!own.includes(pid)) kernel.call('wait4', pid, 0, WNOHANG);
    }
  }, REAP_MS);
}

async function run(
  id: number,
  launch: Launch,
  running: Running,
): Promise<void> {
  const output = (bytes: Uint8Array): void =>
    emit({ type: 'output', id, base64: bytes.toBase64() });
  try {
    const child = startProcess(launch, output);
    running.set(id, child);
    const exit = await child.exited;
    const idle = process.platform === 'linux' && !hasDescendants();
    emit({ type: 'exited', id, exit, idle });
    await child.gone;
  } catch (error) {
    output(Buffer.from((error as Error).message));
    emit({ type: 'exited', id, exit: { code: 126 }, idle: false });
  }
  running.delete(id);
  emit({ type: 'gone', id, idle: running.size === 0 && !hasDescendants() });
}

async function kill(id: number, running: Running): Promise<void> {
  await running.get(id)?.kill();
  emit({ type: 'killed', id });
}
