import { type Benchmark, bestPeerOver } from '../benchmark.ts';
import { runAgent } from '../run.ts';

export const oneShot: Benchmark = {
  name: 'one-shot',
  title: 'One-shot run, ms',
  rounds: 15,
  target: bestPeerOver(4),
  goal: bestPeerOver(6),
  measure: async (agent) => (await runAgent(agent)).ms,
};
