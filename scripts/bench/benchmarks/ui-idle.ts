import { readdirSync, readFileSync } from 'node:fs';
import { atMost, type Benchmark } from '../benchmark.ts';
import { needsLinux, withUi } from '../ui.ts';

const SETTLE_MS = 2000;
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

export const uiIdleCpu: Benchmark = {
  name: 'ui-idle-cpu',
  title: 'The idle terminal UI, ms of CPU a second',
  rounds: 1,
  // Not zero, since the runtime's collector wakes now and then.
  target: atMost(1),
  obstacle: needsLinux,
  measure: (agent) =>
    withUi(agent, async ({ pid }) => {
      await Bun.sleep(SETTLE_MS);
      const before = nanosecondsByThread(pid);
      await Bun.sleep(WATCH_SECONDS * 1000);
      let spent = 0;
      for (const [thread, total] of nanosecondsByThread(pid)) {
        spent += total - (before.get(thread) ?? 0);
      }
      return spent / 1e6 / WATCH_SECONDS;
    }),
};

function nanosecondsByThread(pid: number): Map<string, number> {
  const threads = `/proc/${pid}/task`;
  return new Map(
    readdirSync(threads).map((id) => [
      id,
      Number.parseInt(readFileSync(`${threads}/${id}/schedstat`, 'utf8'), 10),
    ]),
  );
}
