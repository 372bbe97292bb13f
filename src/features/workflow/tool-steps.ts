import { callTool } from '../../agent/pipeline.ts';
import { parseJson } from '../../protocol/json.ts';
import { type JsonObject, textOf } from '../../protocol/message.ts';
import {
  interpolate,
  interpolateCommand,
} from '../../services/workflow/expression.ts';
import type { Step, StepOf } from '../../services/workflow/schema.ts';
import { type Frame, scopeOf } from './frame.ts';
import type { Attempt, StepResult } from './result.ts';

/** Lets the step's own time-out come before the Bash tool's. */
const GRACE_MS = 1000;

export async function runTool(
  { tool, args }: StepOf<'tool'>,
  frame: Frame,
): Promise<Attempt> {
  const fill = (value: unknown): JsonObject =>
    interpolate(value, scopeOf(frame)) as JsonObject;
  const { command, ...rest } = args;
  // The toolbox also answers to other spellings, which must be quoted too.
  if (frame.run.session.tools.find(tool)?.name !== 'Bash')
    return { result: await call(tool, fill(args), frame) };
  if (typeof command !== 'string')
    throw new Error('"args.command" must be text');
  return { result: await runCommand(command, fill(rest), frame) };
}

/** Holds a step that claims success to the exit code of its `verify` command. */
export async function runGate(
  { id, verify }: Step,
  attempt: Attempt,
  frame: Frame,
): Promise<Attempt> {
  const { result } = attempt;
  if (!verify || !result.ok) return attempt;
  const results = { ...frame.results, ...(id && { [id]: result }) };
  const gate = await runCommand(verify, {}, { ...frame, results });
  const error = gate.ok ? undefined : `verify failed: ${gate.error}`;
  return {
    ...attempt,
    result: { ...result, ok: gate.ok, exit_code: gate.exit_code, error },
  };
}

function runCommand(
  template: string,
  more: JsonObject,
  frame: Frame,
): Promise<StepResult> {
  const command = interpolateCommand(
    template,
    scopeOf(frame),
    frame.run.dialect(),
  );
  const limit = frame.timeout
    ? { timeout: frame.timeout * 1000 + GRACE_MS }
    : undefined;
  return call('Bash', { ...limit, ...more, command }, frame);
}

export async function call(
  tool: string,
  args: JsonObject,
  { run: { session }, turn }: Frame,
): Promise<StepResult> {
  const message = await callTool(session, turn, tool, args, {
    deliver: (message) => session.emit({ type: 'message', message }),
  });
  const text = textOf(message);
  const terminal = message.view?.kind === 'terminal' ? message.view : undefined;
  const output = terminal?.output.replace(/\r?\n$/, '') ?? text;
  return {
    ok: !message.isError,
    output,
    json: parseJson(output),
    error: message.isError ? text : undefined,
    exit_code: terminal?.exitCode,
  };
}
