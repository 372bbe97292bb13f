import { converse } from '../../agent/loop.ts';
import type { Session } from '../../agent/session.ts';
import { INTERRUPTED, type Turn, type TurnEnding } from '../../agent/turn.ts';
import { note } from '../../protocol/message.ts';
import type { Choice } from '../../protocol/request.ts';
import type { Config } from '../../services/config/index.ts';
import { wantsPlan } from '../../services/intent/plan.ts';
import type { Mode } from '../../services/permission/modes.ts';

const APPROVALS: readonly (Choice & { id: Mode })[] = [
  { id: 'ask', label: 'Approve, and ask me before each change' },
  { id: 'auto', label: 'Approve, and work in auto mode' },
  { id: 'full', label: 'Approve, with full access' },
];

/** A turn in plan mode has ended with an answer. If that is a plan, the user decides on it. */
export async function decideOnPlan(
  session: Session,
  turn: Turn,
  config: Config,
): Promise<TurnEnding> {
  const { permissions, requests } = session;
  let ending: TurnEnding = ['end_turn'];
  if (!turn.prompts.some((prompt) => wantsPlan(prompt, true))) return ending;
  const approvals = approvalsUnder(config);
  if (approvals.length === 0) return ending;
  while (ending[0] === 'end_turn' && permissions.mode === 'plan') {
    const answer = await requests.ask(
      {
        title: 'Carry out this plan?',
        choices: [
          ...approvals,
          { id: 'change', label: 'Change it', takesText: true },
          { id: 'discard', label: 'No, discard it' },
        ],
      },
      turn.signal,
    );
    if (turn.signal.aborted) return INTERRUPTED;
    if (answer === 'unanswered') break;
    if (answer.choice === 'discard') {
      const parts = [note('[The user discarded that plan.]')];
      session.record({ role: 'user', parts });
      session.notify('info', 'The plan is discarded. Plan mode stays on.');
      break;
    }
    const mode = approvals.find(({ id }) => id === answer.choice)?.id;
    if (mode) permissions.mode = mode;
    const text = mode
      ? 'I approve the plan. Carry it out.'
      : answer.text?.trim() || 'Make a different plan.';
    turn.queued.push({ text, attached: [] });
    ending = await converse(session, turn);
  }
  return ending;
}

/** Full access is on offer only to a user who started with it. */
function approvalsUnder(config: Config): typeof APPROVALS {
  const usual = config.get((all) => all.permissions?.mode);
  return APPROVALS.filter(
    ({ id }) =>
      config.policy.modes.includes(id) && (id !== 'full' || usual === 'full'),
  );
}
