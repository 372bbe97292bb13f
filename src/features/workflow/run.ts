import { perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { chooseShell } from '../../platform/shell.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { note } from '../../protocol/message.ts';
import type { Config } from '../../services/config/index.ts';
import { dialectOf } from '../../services/workflow/dialect.ts';
import { interpolate } from '../../services/workflow/expression.ts';
import type { Workflow } from '../../services/workflow/schema.ts';
import { runSteps } from './engine.ts';
import { type Frame, type Run, type StepEvent, scopeOf } from './frame.ts';
import { requireTools, resolveInputs } from './prepare.ts';
import { Paused, type Results } from './result.ts';
import { grant, rightsOf } from './rights.ts';
import { newRunId, type RunEnding, RunLog, type RunStart } from './run-log.ts';

export interface RunOptions {
  session: Session;
  config: Config;
  file?: RunStart['file'];
  /** The run has its log, and its first step is about to begin. */
  onStart?(id: string): void;
  onStep?(event: StepEvent): void;
}

export interface RunResult extends RunEnding {
  id: string;
  name: string;
  /** The latest result of each step that has an id. */
  steps: Results;
  /** Holds the usage, and the calls that were refused. */
  turn: TurnResult;
}

/**
 * Runs a workflow as one turn of the session, so that it is interrupted and
 * undone like any other. Rejects only if it cannot start.
 */
export async function runWorkflow(
  workflow: Workflow,
  given: Record<string, string>,
  options: RunOptions,
): Promise<RunResult> {
  const { session, config, file } = options;
  const inputs = resolveInputs(workflow, given);
  const start = { workflow, inputs, file, ...rightsOf(session, config) };
  await requireTools(workflow, session);
  const log = new RunLog(
    session.setup.projectDir,
    newRunId(),
    session.setup.redact,
  );
  log.begin(start, session.id);
  options.onStart?.(log.id);
  return perform(start, createRun(log, options));
}

export async function resumeWorkflow(
  stored: RunLog,
  answer: string | undefined,
  options: RunOptions,
): Promise<RunResult> {
  const { session, config } = options;
  const start = stored.started;
  if (stored.status === 'succeeded')
    throw new UsageError(`Run ${stored.id} has already succeeded.`);
  const given = answerFor(stored, answer);
  await requireTools(start.workflow, session);
  const log = new RunLog(
    session.setup.projectDir,
    stored.id,
    session.setup.redact,
  );
  grant(session, start);
  log.reopen(session.id, rightsOf(session, config, start));
  options.onStart?.(log.id);
  return perform(start, { ...createRun(log, options), answer: given });
}

/** To resume is answer enough for a pause without options. */
function answerFor({ id, pause }: RunLog, text?: string): Run['answer'] {
  if (!pause) {
    if (text === undefined) return undefined;
    throw new UsageError(`Run ${id} is not waiting for an answer.`);
  }
  const { path, options } = pause;
  if (!options) return { path, text: text ?? '' };
  if (text === undefined) return undefined;
  if (options.includes(text)) return { path, text };
  throw new UsageError(`The answer must be one of: ${options.join(', ')}.`);
}

function createRun(log: RunLog, { session, config, onStep }: RunOptions): Run {
  const shellOf = perSession(({ cwd }) =>
    chooseShell(
      { env: config.commandEnv(), cwd },
      config.get((all) => all.shell),
    ),
  );
  return {
    session,
    log,
    conversation: [...log.attempts.values()].flatMap(({ said }) => said ?? []),
    dialect: () => dialectOf(shellOf(session)),
    onStep: (event) => onStep?.(session.setup.redact(event)),
  };
}

async function perform(start: RunStart, run: Run): Promise<RunResult> {
  const { session, log } = run;
  const { name } = start.workflow;
  const steps: Results = {};
  let outcome: RunEnding | undefined;
  const turn = await session.perform(async (turn) => {
    // Gives the turn its title, in the list of sessions and for undo.
    const text = `/workflow ${name}`;
    session.log.append({
      type: 'message',
      message: { role: 'user', parts: [{ type: 'text', text }] },
    });
    outcome = await execute(start, run, turn, steps);
    const ending = `[The workflow ran by itself, and has ended: ${outcome.status}] ${outcome.error ?? ''}`;
    session.record({ role: 'user', parts: [note(ending.trim())] });
  });
  outcome ??= { status: 'failed', error: turn.error };
  log.close(outcome);
  return session.setup.redact({ ...outcome, id: log.id, name, steps, turn });
}

async function execute(
  { workflow, inputs }: RunStart,
  run: Run,
  turn: Turn,
  results: Results,
): Promise<RunEnding> {
  const frame: Frame = {
    run,
    turn,
    results,
    path: '',
    names: { inputs },
    forgiven: false,
  };
  try {
    const { result } = await runSteps(workflow.steps, frame);
    if (!result.ok) return { status: 'failed', error: result.error };
    const outputs = interpolate(workflow.outputs, scopeOf(frame));
    return { status: 'succeeded', outputs: outputs as RunEnding['outputs'] };
  } catch (error) {
    if (turn.signal.aborted) return { status: 'interrupted' };
    if (error instanceof Paused)
      return { status: 'paused', pause: error.pause };
    return { status: 'failed', error: messageOf(error) };
  }
}
