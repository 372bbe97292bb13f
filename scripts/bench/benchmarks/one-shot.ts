import { join } from 'node:path';
import type { Agent } from '../agent.ts';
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

export const oneShotWithFiles: Benchmark = {
  name: 'one-shot-files',
  title: 'The same with a config file and an AGENTS.md, ms',
  rounds: 15,
  target: bestPeerOver(4),
  async measure(agent) {
    const files = { 'AGENTS.md': 'Run the tests after each change.\n' };
    const home = join(agent.home, 'with-files');
    const launch = agent.name === 'minicode' ? fromFile(agent) : agent.launch;
    return (await runAgent({ ...agent, home, launch }, { files })).ms;
  },
};

/** As the set-up wizard leaves it. The peers have no other way. */
function fromFile(agent: Agent): Agent['launch'] {
  return (baseUrl) => {
    const providers = { lan: { baseUrl, model: 'scripted' } };
    return {
      ...agent.launch(baseUrl),
      env: { MINICODE_HOME: join(agent.home, 'with-files') },
      files: { 'config.json': JSON.stringify({ provider: 'lan', providers }) },
    };
  };
}
