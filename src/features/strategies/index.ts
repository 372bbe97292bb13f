import type { Extension } from '../../agent/extension.ts';
import { converse } from '../../agent/loop.ts';
import type { Settings } from '../../services/config/schema.ts';

/** `react` is the loop alone, so it adds nothing. */
const STRATEGIES: Record<string, Extension['strategy']> = {
  simple: (session, turn) => converse(session, turn, { once: true }),
  'plan-act': async (session, turn) =>
    (await import('./plan-act.ts')).planAndAct(session, turn),
};

export function createStrategiesExtension(
  strategy: Settings['strategy'],
): Extension {
  return {
    name: 'strategies',
    strategy: strategy && STRATEGIES[strategy],
    onSessionStart({ tools }) {
      tools.unlisted = strategy === 'simple';
    },
    fixedPrompt: ({ tools }) =>
      tools.unlisted
        ? 'You have no tools now: answer in one reply.'
        : undefined,
  };
}
