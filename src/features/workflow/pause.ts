import type { Choice } from '../../protocol/request.ts';
import { interpolateText } from '../../services/workflow/expression.ts';
import type { StepOf } from '../../services/workflow/schema.ts';
import { type Frame, scopeOf } from './frame.ts';
import { type Attempt, Paused, succeeded } from './result.ts';

const GO_ON: Choice[] = [
  { id: 'go', label: 'Go on' },
  { id: 'say', label: 'Go on with an answer', takesText: true },
];
const LATER: Choice = { id: 'later', label: 'Stop here, and resume later' };

export async function runPause(
  step: StepOf<'pause'>,
  frame: Frame,
): Promise<Attempt> {
  const { run, path, turn } = frame;
  if (run.answer?.path === path) return succeeded(run.answer.text);
  const scope = scopeOf(frame);
  const message = interpolateText(step.message, scope);
  const options = step.options?.map((one) => interpolateText(one, scope));
  const choices = options?.map((label, at) => ({ id: String(at), label }));
  const answer = await run.session.requests.ask(
    { title: message, choices: [...(choices ?? GO_ON), LATER] },
    turn.signal,
  );
  turn.signal.throwIfAborted();
  if (answer === 'unanswered' || answer.choice === LATER.id)
    throw new Paused({ path, message, options });
  return succeeded(options ? options[Number(answer.choice)] : answer.text);
}
