import type { Agent } from '../agent.ts';
import { type Benchmark, bestPeerOver } from '../benchmark.ts';
import { runAgent } from '../run.ts';

const STEPS = 20;

export const sandboxedStep: Benchmark = {
  name: 'sandboxed-step',
  title: 'A step that writes, sandboxed in minicode only, ms',
  rounds: 7,
  target: bestPeerOver(1),
  measure: measureStep,
};

/** First request to last, so starting the sandbox counts too. */
async function measureStep(agent: Agent): Promise<number> {
  const { requests } = await runAgent(agent, {
    commands: Array.from(
      { length: STEPS },
      (_, index) => `echo "temp=$TMPDIR" | tee step-${index}.txt`,
    ),
  });
  const proof = agent.name === 'minicode' ? 'minicode-sandbox-' : 'temp=';
  for (let step = 1; step <= STEPS; step++) {
    const result = requests[step]?.lastResult;
    if (!result?.includes(proof)) {
      throw new Error(`${agent.name} did not print ${proof}: ${result}`);
    }
  }
  const times = requests.map(({ at }) => at);
  return (Math.max(...times) - Math.min(...times)) / STEPS;
}
