import type { Agent } from '../agent.ts';
import { atMost, type Benchmark, median } from '../benchmark.ts';
import { continuing, LAST_REPLY } from '../stored-session.ts';
import { needsLinux, withUi } from '../ui.ts';

const PRESSES = 30;
const SETTLE_MS = 500;
/** Longer than a frame, so that no press waits for the next one. */
const PAUSE_MS = 25;

export const uiKeyPress: Benchmark = {
  name: 'ui-key-press',
  title: 'What 5,000 messages add to a key press, against 5, ms',
  rounds: 3,
  alone: true,
  // About the noise between two runs.
  target: atMost(0.5),
  obstacle: needsLinux,
  measure: async (agent) =>
    (await pressAfter(agent, 5000)) - (await pressAfter(agent, 5)),
};

function pressAfter(agent: Agent, messages: number): Promise<number> {
  return withUi(continuing(agent, messages), async ({ press, output }) => {
    await Bun.sleep(SETTLE_MS);
    if (!output().includes(LAST_REPLY)) throw new Error('Nothing resumed.');
    const samples: number[] = [];
    while (samples.length < PRESSES) {
      samples.push(await press());
      await Bun.sleep(PAUSE_MS);
    }
    return median(samples);
  });
}
