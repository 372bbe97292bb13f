import type { Extension } from '../../agent/extension.ts';
import { converse } from '../../agent/loop.ts';
import type { Config } from '../../services/config/index.ts';

/** `react` is the loop alone, so it adds nothing. */
const STRATEGIES: Record<string, Extension['strategy']> = {
  simple: (session, turn) => converse(session, turn, { once: true }),
  'plan-act': async (session, turn) =>
    (await import('./plan-act.ts')).planAndAct(session, turn),
};

export function createStrategiesExtension(config: Config): Extension {
  const strategy = config.get((all) => all.strategy);
  const work = STRATEGIES[strategy ?? ''] ?? converse;
  return {
    name: 'strategies',
    async strategy(session, turn) {
      const ending = await work(session, turn);
      // Elsewhere, whoever answers need not be the one who chose plan mode.
      const mayApprove =
        (session.setup.atTerminal || turn.approvesPlan) &&
        strategy !== 'simple';
      const isPlan =
        ending[0] === 'end_turn' && session.permissions.mode === 'plan';
      if (!mayApprove || !isPlan) return ending;
      const { decideOnPlan } = await import('./plan-mode.ts');
      return decideOnPlan(session, turn, config);
    },
    onSessionStart({ tools }) {
      tools.unlisted = strategy === 'simple';
    },
    fixedPrompt: ({ tools }) =>
      tools.unlisted
        ? 'You have no tools now: answer in one reply.'
        : undefined,
  };
}
