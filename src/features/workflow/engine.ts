import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../platform/errors.ts';
import { evaluate } from '../../services/workflow/expression.ts';
import type { Step } from '../../services/workflow/schema.ts';
import { runAssert, runBranch, runLoop, runParallel } from './control.ts';
import { type Frame, scopeOf } from './frame.ts';
import { runAgent, runLlm, runSkill, runVote } from './model-steps.ts';
import { runPause } from './pause.ts';
import {
  type Attempt,
  changedSince,
  failed,
  Paused,
  succeeded,
} from './result.ts';
import { runGate, runTool } from './tool-steps.ts';

/**
 * Runs steps in order, up to a failure or a `break`. A resume takes this same
 * way from the top, and finds in the log whatever had finished.
 */
export async function runSteps(
  steps: readonly Step[],
  frame: Frame,
): Promise<Attempt> {
  let last = succeeded();
  for (const [index, step] of steps.entries()) {
    last = (await runStep(step, index, frame)) ?? last;
    if (!last.result.ok || last.breaks) break;
  }
  return last;
}

/** What the step means for those around it; nothing if it was skipped. */
async function runStep(
  step: Step,
  index: number,
  outer: Frame,
): Promise<Attempt | undefined> {
  const { id } = step;
  const { run, results } = outer;
  const name = id ?? `${step.type}#${index + 1}`;
  const path = outer.path ? `${outer.path}/${name}` : name;
  outer.turn.signal.throwIfAborted();
  if (!evaluate(step.if ?? true, scopeOf(outer))) {
    run.log.progress({ path, status: 'skipped' });
    run.onStep({ path, id, status: 'skipped' });
    return undefined;
  }
  const { result, breaks } = await withRetries(step, { ...outer, path });
  if (id) results[id] = result;
  if (result.ok || step.continue_on_error)
    return { ...succeeded(result.output, result.json), breaks };
  const placed = holdsSteps(step) && result.error?.startsWith(path);
  return {
    result: {
      ...result,
      error: placed ? result.error : `${path}: ${result.error}`,
    },
  };
}

async function withRetries(step: Step, frame: Frame): Promise<Attempt> {
  const { id, retries = 0, retry_delay: delay } = step;
  const { run, turn } = frame;
  let lastError: string | undefined;
  for (let tries = 0; ; tries++) {
    const path = tries === 0 ? frame.path : `${frame.path}~${tries + 1}`;
    const isLast = tries === retries;
    const forgiven = frame.forgiven || !isLast || !!step.continue_on_error;
    let attempt = run.log.attempts.get(path);
    if (attempt) {
      const { output, error } = attempt.result;
      Object.assign(frame.results, attempt.inner);
      run.onStep({ path, id, status: 'restored', output, error });
    } else {
      if (tries > 0 && delay)
        await sleep(delay * 1000, undefined, { signal: turn.signal });
      attempt = await runLogged(step, { ...frame, path, forgiven }, lastError);
    }
    if (attempt.result.ok || isLast) return attempt;
    lastError = attempt.result.error;
  }
}

async function runLogged(
  step: Step,
  frame: Frame,
  lastError?: string,
): Promise<Attempt> {
  const { run, path, results } = frame;
  const { id } = step;
  const before = holdsSteps(step) ? { ...results } : undefined;
  run.log.progress({ path, status: 'running', acts: acts(step) });
  run.onStep({ path, id, status: 'running' });
  const attempt = await runInTime(step, frame, lastError);
  const { ok, output, error } = attempt.result;
  if (ok || frame.forgiven) {
    const inner = before && changedSince(before, results);
    run.log.record(path, { ...attempt, inner });
    run.conversation.push(...(attempt.said ?? []));
  } else run.log.progress({ path, status: 'failed', error });
  run.onStep({ path, id, status: ok ? 'succeeded' : 'failed', output, error });
  return attempt;
}

/** Throws only if the run is paused, or stopped from further out. */
async function runInTime(
  step: Step,
  outer: Frame,
  lastError?: string,
): Promise<Attempt> {
  const { timeout } = step;
  const turn = outer.turn.branch();
  const timer = timeout && setTimeout(() => turn.stop(), timeout * 1000);
  const frame = { ...outer, turn, timeout: timeout ?? outer.timeout };
  try {
    const attempt = await act(step, frame, lastError)
      .then((done) => runGate(step, done, frame))
      .catch((error) => {
        if (error instanceof Paused) throw error;
        return failed(messageOf(error));
      });
    if (attempt.result.ok || !turn.signal.aborted) return attempt;
    outer.turn.signal.throwIfAborted();
    return failed(`timed out after ${timeout} s`, attempt.result.output);
  } finally {
    clearTimeout(timer);
    turn.stop();
  }
}

async function act(
  step: Step,
  frame: Frame,
  lastError?: string,
): Promise<Attempt> {
  switch (step.type) {
    case 'tool':
      return runTool(step, frame);
    case 'llm':
      return runLlm(step, frame);
    case 'skill':
      return runSkill(step, frame);
    case 'agent':
      return runAgent(step, frame, lastError);
    case 'vote':
      return runVote(step, frame);
    case 'assert':
      return runAssert(step, frame);
    case 'pause':
      return runPause(step, frame);
    case 'break':
      return { ...succeeded(), breaks: true };
    case 'branch':
      return runBranch(step, frame, runSteps);
    case 'loop':
      return runLoop(step, frame, runSteps);
    case 'parallel':
      return runParallel(step, frame, runStep);
  }
}

function holdsSteps({ type }: Step): boolean {
  return type === 'branch' || type === 'loop' || type === 'parallel';
}

function acts({ type, verify }: Step): boolean {
  return ['tool', 'agent', 'skill'].includes(type) || verify !== undefined;
}
