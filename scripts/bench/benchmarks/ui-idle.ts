import { readdirSync, readFileSync } from 'node:fs';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { needsLinux, withUi } from '../ui.ts';

const SETTLE_MS = 2000;
const AT_REST_MS = 45_000;
const WATCH_SECONDS = 3;

export const uiIdleMemory: Benchmark = {
  name: 'ui-idle-memory',
  title: 'The idle terminal UI, MiB',
  rounds: 1,
  target: atMost(60),
  obstacle: needsLinux,
  measure: (agent) =>
    withUi(agent, async ({ pid }) => {
      await Bun.sleep(SETTLE_MS);
      const status = readFileSync(`/proc/${pid}/status`, 'utf8');
      return Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) / 1024;
    }),
};

/** Bun's collector ticks every second until it has been idle for about 35. */
export const uiSettlingCpu: Benchmark = {
  name: 'ui-settling-cpu',
  title: 'The terminal UI 2 s after launch, ms of CPU a second',
  rounds: 1,
  target: atMost(10),
  goal: atMost(1),
  obstacle: needsLinux,
  measure: (agent) => cpuAfter(agent, SETTLE_MS),
};

export const uiIdleCpu: Benchmark = {
  name: 'ui-idle-cpu',
  title: 'The terminal UI idle for 45 s, ms of CPU a second',
  rounds: 1,
  alone: true,
  target: atMost(0.1),
  obstacle: needsLinux,
  measure: (agent) => cpuAfter(agent, AT_REST_MS),
};

function cpuAfter(agent: Agent, waitMs: number): Promise<number> {
  return withUi(agent, async ({ pid }) => {
    await Bun.sleep(waitMs);
    const before = nanosecondsByThread(pid);
    await Bun.sleep(WATCH_SECONDS * 1000);
    let spent = 0;
    for (const [thread, total] of nanosecondsByThread(pid)) {
      spent += total - (before.get(thread) ?? 0);
    }
    return spent / 1e6 / WATCH_SECONDS;
  });
}

function nanosecondsByThread(pid: number): Map<string, number> {
  const threads = `/proc/${pid}/task`;
  return new Map(
    readdirSync(threads).map((id) => [
      id,
      Number.parseInt(readFileSync(`${threads}/${id}/schedstat`, 'utf8'), 10),
    ]),
  );
}
