import type { Benchmark } from '../benchmark.ts';
import { needsLinux, withUi } from '../ui.ts';

export const uiReady: Benchmark = {
  name: 'ui-ready',
  title: 'Launch until the terminal UI shows a typed key, ms',
  rounds: 9,
  target: {
    text: '100, and 1/4 of the best peer',
    limit: (peers) => Math.min(100, ...peers.map((ms) => ms / 4)),
  },
  obstacle: needsLinux,
  measure: (agent) => withUi(agent, async ({ readyMs }) => readyMs),
};
