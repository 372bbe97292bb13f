import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { type Benchmark, bestPeerOver } from '../benchmark.ts';
import { runAgent } from '../run.ts';

// Not Bun's `resourceUsage()`: on Linux, a child's peak starts from that of the
// process that spawned it, so that one has to be small.
const GNU_TIME = '/usr/bin/time';

export const memory: Benchmark = {
  name: 'memory',
  title: 'Peak memory, MiB',
  rounds: 5,
  target: bestPeerOver(2),
  obstacle: () =>
    process.platform === 'linux' && Bun.which(GNU_TIME)
      ? undefined
      : `it needs Linux and ${GNU_TIME}`,
  measure: (agent) => peakOf(agent, (wrapper) => runAgent(agent, { wrapper })),
};

/** In MiB, of the largest process that `run` starts under the wrapper. */
export async function peakOf(
  agent: Agent,
  run: (wrapper: readonly string[]) => Promise<unknown>,
): Promise<number> {
  const report = join(agent.home, 'peak-kib');
  await run([GNU_TIME, '-f', '%M', '-o', report]);
  return Number(await Bun.file(report).text()) / 1024;
}
