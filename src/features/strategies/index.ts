import type { Extension } from '../../agent/extension.ts';
import { converse } from '../../agent/loop.ts';
import type { Settings } from '../../services/config/schema.ts';

/** `react` is the loop alone, so it adds nothing. */
export function createStrategiesExtension(
  strategy: Settings['strategy'],
): Extension {
  return {
    name: 'strategies',
    onSessionStart({ setup, tools }) {
      if (strategy === 'simple') {
        tools.unlisted = true;
        setup.strategy = (session, turn) =>
          converse(session, turn, { once: true });
      } else if (strategy === 'plan-act') {
        setup.strategy = async (session, turn) =>
          (await import('./plan-act.ts')).planAndAct(session, turn);
      }
    },
    promptSection: ({ tools }) =>
      tools.unlisted
        ? 'You have no tools now: answer in one reply.'
        : undefined,
  };
}
