import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';

/** No more than pi's. */
export const FIRST_REQUEST_BYTES = 5437;

export const request: Benchmark = {
  name: 'request',
  title: 'First request, bytes',
  rounds: 1,
  target: atMost(FIRST_REQUEST_BYTES),
  async measure(agent): Promise<number> {
    const [first] = (await runAgent(agent)).requests;
    if (!first) throw new Error(`${agent.name} sent no request.`);
    return first.bytes;
  },
};
