import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';
import { continuing, OUTPUT } from '../stored-session.ts';

export const resume: Benchmark = {
  name: 'resume',
  title: 'A whole run that resumes 10,000 messages, ms',
  rounds: 5,
  alone: true,
  target: atMost(200),
  measure: (agent) => timeResume(continuing(agent, 10_000)),
};

export async function timeResume(agent: Agent): Promise<number> {
  const { ms, requests } = await runAgent(agent);
  if (requests[0]?.lastResult !== OUTPUT) throw new Error('Nothing resumed.');
  return ms;
}
