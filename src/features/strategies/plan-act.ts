import { converse } from '../../agent/loop.ts';
import type { Session } from '../../agent/session.ts';
import { INTERRUPTED, type Turn, type TurnEnding } from '../../agent/turn.ts';
import { note } from '../../protocol/message.ts';
import { type View, viewText } from '../../protocol/view.ts';
import { reportsFailure, stepsOf } from './steps.ts';

const MAX_ATTEMPTS = 3;
const PLAN =
  'Plan first: you can read, but change nothing yet. Answer with a short numbered list of steps.';

/** Either the turn is over, or there is a failure to plan around. */
type Attempt = TurnEnding | { failure: string };

export async function planAndAct(
  session: Session,
  turn: Turn,
): Promise<TurnEnding> {
  let request = PLAN;
  for (let attempts = 1; ; attempts++) {
    const ending = await agreeOnPlan(session, turn, request);
    if (ending) return ending;
    const attempt = await act(session, turn, stepsOf(turn.result.text));
    if (!('failure' in attempt)) return attempt;
    if (attempts === MAX_ATTEMPTS)
      return ['error', `Gave up after ${attempts} plans. ${attempt.failure}`];
    request = `That step failed. Find another way to do what is left. ${PLAN}`;
  }
}

/** Resolves to nothing if the last reply is a plan to carry out. */
async function agreeOnPlan(
  session: Session,
  turn: Turn,
  request: string,
): Promise<TurnEnding | undefined> {
  instruct(session, turn, request);
  const ending = await plan(session, turn);
  if (ending[0] !== 'end_turn' || session.permissions.mode === 'plan')
    return ending;
  const answer = await session.requests.ask(
    {
      title: 'Carry out this plan?',
      view: checklist(stepsOf(turn.result.text), -1),
      call: { tool: 'Plan', input: { steps: stepsOf(turn.result.text) } },
      choices: [
        { id: 'yes', label: 'Yes' },
        { id: 'change', label: 'Change it', takesText: true },
        { id: 'no', label: 'No, stop here' },
      ],
    },
    turn.signal,
  );
  if (turn.signal.aborted) return INTERRUPTED;
  // Where somebody is there, they saw the question and dismissed it.
  if (answer === 'unanswered')
    return session.requests.attended ? ending : undefined;
  if (answer.choice === 'yes') return undefined;
  if (answer.choice === 'no') return ending;
  const text = answer.text?.trim() || 'Make a different plan.';
  turn.queued.push({ text, attached: [] });
  return agreeOnPlan(session, turn, PLAN);
}

async function plan(session: Session, turn: Turn): Promise<TurnEnding> {
  const { permissions } = session;
  const { readOnly } = permissions;
  permissions.readOnly = true;
  try {
    return await converse(session, turn, { interim: true });
  } finally {
    permissions.readOnly = readOnly;
  }
}

async function act(
  session: Session,
  turn: Turn,
  steps: string[],
): Promise<Attempt> {
  for (const [index, step] of steps.entries()) {
    const last = index === steps.length - 1;
    const closing = last ? 'sum up the whole job' : 'say briefly what you did';
    session.notify('info', viewText(checklist(steps, index)));
    instruct(
      session,
      turn,
      `Planning is over: you may change things now. Do only step ${index + 1} of ${steps.length}: ${step}\nThen ${closing}. If it cannot be done, answer "FAILED:" and why.`,
    );
    const ending = await converse(session, turn, { interim: !last });
    const [reason, error = turn.result.text] = ending;
    if (reason !== 'end_turn' && reason !== 'error') return ending;
    if (reason === 'error' || reportsFailure(turn.result.text))
      return { failure: `Step ${index + 1} (${step}): ${error}` };
  }
  session.notify('info', viewText(checklist(steps, steps.length)));
  return ['end_turn'];
}

/** As a note, since a step is the model's text and must not pass for the user's. */
function instruct(session: Session, turn: Turn, text: string): void {
  const part = note(`[${text}]`);
  const input = turn.queued.at(-1);
  if (input) input.attached = [...input.attached, part];
  else session.record({ role: 'user', parts: [part] });
}

function checklist(steps: string[], current: number): View {
  return {
    kind: 'checklist',
    items: steps.map((text, index) => {
      if (index === current) return { text, status: 'in_progress' };
      return { text, status: index < current ? 'completed' : 'pending' };
    }),
  };
}
