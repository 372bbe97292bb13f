import type { Agent } from '../agent.ts';
import { type Benchmark, bestPeerOver } from '../benchmark.ts';
import { runAgent } from '../run.ts';

const STEPS = 20;

export const step: Benchmark = {
  name: 'step',
  title: 'A step that runs a command, ms',
  rounds: 7,
  target: bestPeerOver(2),
  measure: measureStep,
};

/** First request to last, so what the first step loads counts too. */
async function measureStep(agent: Agent): Promise<number> {
  const times = await timeSteps(agent);
  return times.reduce((sum, one) => sum + one) / STEPS;
}

/** From each request to the next. */
export async function timeSteps(agent: Agent): Promise<number[]> {
  const notes = Array.from({ length: STEPS }, (_, index) => ({
    name: `note-${index}.txt`,
    text: `This is note ${index}.`,
  }));
  const { requests } = await runAgent(agent, {
    files: Object.fromEntries(notes.map(({ name, text }) => [name, text])),
    commands: notes.map(({ name }) => `cat ${name}`),
  });
  for (const [index, { name, text }] of notes.entries()) {
    const result = requests[index + 1]?.lastResult;
    if (!result?.includes(text)) {
      throw new Error(`${agent.name} did not print ${name}: ${result}`);
    }
  }
  return requests
    .slice(1)
    .map(({ at }, index) => at - (requests[index]?.at ?? at));
}
