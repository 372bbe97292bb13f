import type { Session } from '../../agent/session.ts';
import { awaitName } from '../../agent/slash.ts';
import { UsageError } from '../../platform/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import type { Input, Step, Workflow } from '../../services/workflow/schema.ts';

const MODEL_STEPS: readonly Step['type'][] = ['llm', 'skill', 'agent', 'vote'];

/** Reads `KEY=VALUE` words. */
export function parsePairs(pairs: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf('=');
      if (at < 1) throw new UsageError(`Expected KEY=VALUE, not "${pair}".`);
      return [pair.slice(0, at), pair.slice(at + 1)];
    }),
  );
}

/** Every declared input, as its type or with its default. */
export function resolveInputs(
  { name, inputs }: Workflow,
  given: Record<string, string>,
): Record<string, unknown> {
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(inputs, key));
  if (unknown !== undefined) {
    const known = Object.keys(inputs).join(', ') || 'none';
    throw new UsageError(
      `${name} has no input "${unknown}". Its inputs: ${known}.`,
    );
  }
  return Object.fromEntries(
    Object.entries(inputs).map(([key, input]) => {
      if (Object.hasOwn(given, key))
        return [key, typed(key, input, given[key] as string)];
      if (input.required && input.default === undefined)
        throw new UsageError(`${name} needs the input ${key}=VALUE.`);
      return [key, input.default];
    }),
  );
}

function typed(key: string, input: Input, text: string): unknown {
  const type = input.type ?? typeOf(input.default ?? '');
  const value = type === 'string' ? text : parseJson(text);
  if (typeOf(value) === type) return value;
  throw new UsageError(
    `The input ${key} must be a JSON ${type}, not "${text}".`,
  );
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function needsModel({ steps }: Workflow): boolean {
  return flatten(steps).some(({ type }) => MODEL_STEPS.includes(type));
}

/** Throws unless the session has every tool that a step names. */
export async function requireTools(
  { name, steps }: Workflow,
  session: Session,
): Promise<void> {
  for (const tool of new Set(flatten(steps).flatMap(toolsOf))) {
    if (!session.tools.find(tool)) await awaitName(session, tool);
    if (session.tools.find(tool)) continue;
    const known = session.tools.offered.map((one) => one.name).join(', ');
    throw new UsageError(
      `${name} needs the tool "${tool}". The tools are: ${known || 'none'}.`,
    );
  }
}

function toolsOf(step: Step): string[] {
  const gate = step.verify ? ['Bash'] : [];
  if (step.type === 'tool') return [step.tool, ...gate];
  if (step.type === 'skill') return ['Skill', ...gate];
  if (step.type === 'agent') return [...(step.tools ?? []), ...gate];
  return gate;
}

function flatten(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => {
    if (step.type === 'branch')
      return [step, ...flatten([...step.then, ...(step.else ?? [])])];
    return 'steps' in step ? [step, ...flatten(step.steps)] : [step];
  });
}
