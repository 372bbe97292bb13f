import {
  evaluate,
  interpolate,
  interpolateText,
  toText,
} from '../../services/workflow/expression.ts';
import {
  MAX_ROUNDS,
  type Step,
  type StepOf,
} from '../../services/workflow/schema.ts';
import { type Frame, scopeOf } from './frame.ts';
import { type Attempt, changedSince, failed, succeeded } from './result.ts';

type RunSteps = (steps: readonly Step[], frame: Frame) => Promise<Attempt>;
type RunStep = (
  step: Step,
  index: number,
  frame: Frame,
) => Promise<Attempt | undefined>;

export function runAssert(step: StepOf<'assert'>, frame: Frame): Attempt {
  const scope = scopeOf(frame);
  if (evaluate(step.that, scope)) return succeeded();
  return failed(
    step.message
      ? interpolateText(step.message, scope)
      : `not true: ${step.that}`,
  );
}

export function runBranch(
  step: StepOf<'branch'>,
  frame: Frame,
  runSteps: RunSteps,
): Promise<Attempt> {
  const holds = evaluate(step.condition, scopeOf(frame));
  return runSteps(holds ? step.then : (step.else ?? []), frame);
}

export async function runLoop(
  step: StepOf<'loop'>,
  outer: Frame,
  runSteps: RunSteps,
): Promise<Attempt> {
  const max = boundOf(step, outer);
  const items = itemsOf(step, outer, max);
  const outputs: string[] = [];
  for (let index = 0; index < (items?.length ?? max); index++) {
    const item = items?.[index];
    const names = {
      ...outer.names,
      loop: { index, item },
      ...(step.as && { [step.as]: item }),
    };
    const frame = { ...outer, names, path: `${outer.path}[${index}]` };
    if (!evaluate(step.while ?? true, scopeOf(frame))) break;
    const { result, breaks } = await runSteps(step.steps, frame);
    if (!result.ok) return { result };
    outputs.push(result.output);
    if (breaks) break;
    // Steps that wait for nothing would keep out time-outs and Ctrl+C.
    await new Promise(setImmediate);
  }
  return succeeded(outputs.at(-1), outputs);
}

function boundOf(step: StepOf<'loop'>, frame: Frame): number {
  const given = toText(interpolate(step.max, scopeOf(frame)));
  const max = Number(given);
  if (Number.isInteger(max) && max >= 1 && max <= MAX_ROUNDS) return max;
  throw new Error(
    `"max" must be a whole number from 1 to ${MAX_ROUNDS}, not "${given}"`,
  );
}

function itemsOf(
  { over }: StepOf<'loop'>,
  frame: Frame,
  max: number,
): unknown[] | undefined {
  if (over === undefined) return undefined;
  const scope = scopeOf(frame);
  const items =
    typeof over === 'string' ? evaluate(over, scope) : interpolate(over, scope);
  if (!Array.isArray(items)) throw new Error(`"over" is not a list: ${over}`);
  if (items.length <= max) return items;
  throw new Error(`"over" has ${items.length} items, but "max" is ${max}`);
}

/**
 * Each step reads the results as they were at the start, so that nothing
 * depends on which ends first. All are waited for, even if one fails or pauses.
 */
export async function runParallel(
  step: StepOf<'parallel'>,
  frame: Frame,
  runStep: RunStep,
): Promise<Attempt> {
  const before = { ...frame.results };
  const running = step.steps.map(async (one, index) => {
    const results = { ...before };
    try {
      return (await runStep(one, index, { ...frame, results })) ?? succeeded();
    } finally {
      Object.assign(frame.results, changedSince(before, results));
    }
  });
  await Promise.allSettled(running);
  const attempts = await Promise.all(running);
  const outputs = attempts.map(({ result }) => result.output);
  const errors = attempts.flatMap(({ result }) => result.error ?? []);
  if (errors.length > 0) return failed(errors.join('\n'));
  return {
    ...succeeded(outputs.join('\n\n'), outputs),
    breaks: attempts.some(({ breaks }) => breaks),
  };
}
