import { rmSync, writeFileSync } from 'node:fs';
import { type Launch, type RunningProcess, startProcess } from '../process.ts';
import { hasDescendants, killDescendants } from '../process-tree.ts';
import { jail, seal } from './jail.ts';
import { Kernel } from './kernel.ts';
import { decode, encode, type News, type Order } from './messages.ts';
import type { Plan } from './plan.ts';

type Running = Map<number, RunningProcess>;

/** The process that lives in a sandbox and starts its commands. */
export async function helperMain([role, json]: string[]): Promise<number> {
  try {
    const plan: Plan = JSON.parse(json ?? '');
    if (role === 'seal-and-serve') seal(plan);
    if (role === 'jail') jail(plan);
    else await serve(plan);
    return 0;
  } catch (error) {
    console.error((error as Error).message);
    return 1;
  }
}

/** Blocks while minicode is behind, so that a flood is not held in memory. */
function tell(news: News): void {
  try {
    writeFileSync(1, encode(news));
  } catch {
    // minicode has ended, as the end of the input is about to show.
  }
}

/** Returns when minicode dies. */
async function serve(plan: Plan): Promise<void> {
  if (process.platform === 'linux') new Kernel().adoptOrphans();
  const running: Running = new Map();
  tell({ type: 'ready' });
  for await (const order of decode<Order>(Bun.stdin.stream())) {
    if (order.type === 'start') void run(order.id, order.launch, running);
    else void kill(order.id, running);
  }
  for (const child of running.values()) child.killNow();
  killDescendants();
  // Only a dead minicode closes the input, so nobody else will tidy up.
  rmSync(plan.temp, { recursive: true, force: true });
}

async function run(
  id: number,
  launch: Launch,
  running: Running,
): Promise<void> {
  const output = (bytes: Uint8Array): void =>
    tell({ type: 'output', id, base64: bytes.toBase64() });
  try {
    const child = startProcess(launch, output);
    running.set(id, child);
    tell({ type: 'exited', id, exit: await child.exited });
    await child.gone;
  } catch (error) {
    output(Buffer.from((error as Error).message));
    tell({ type: 'exited', id, exit: { code: 126 } });
  }
  running.delete(id);
  tell({ type: 'gone', id, idle: running.size === 0 && !hasDescendants() });
}

async function kill(id: number, running: Running): Promise<void> {
  await running.get(id)?.kill();
  tell({ type: 'killed', id });
}
