import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';

export const request: Benchmark = {
  name: 'request',
  title: 'First request, bytes',
  rounds: 1,
  target: atMost(8000),
  async measure(agent): Promise<number> {
    const [first] = (await runAgent(agent)).requests;
    if (!first) throw new Error(`${agent.name} sent no request.`);
    return first.bytes;
  },
};
