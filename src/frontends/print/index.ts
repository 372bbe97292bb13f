import { isatty } from 'node:tty';
import type { Session } from '../../agent/session.ts';
import { commandText } from '../../agent/slash.ts';
import { type Submission, submit } from '../../agent/submit.ts';
import { INTERRUPTED } from '../../agent/turn.ts';
import { head } from '../../platform/clip.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { onStopSignal } from '../../platform/signals.ts';
import { writeErr } from '../../platform/stdio.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { describeOutcome, emptyTurn } from '../../protocol/report.ts';
import type { RunDeadline } from './deadline.ts';
import {
  type OutputFormat,
  printJson,
  printResult,
  type ScriptResult,
} from './output.ts';
import { type LogLevel, reportProgress } from './progress.ts';
import type { PipedInput } from './stdin.ts';
import type { AnswerSchema } from './structured.ts';

const MAX_QUOTED_CHARS = 500;

export interface PrintOptions {
  prompt: string;
  /** The part of `prompt` that was not piped in. */
  typed: string;
  piped?: PipedInput;
  format: OutputFormat;
  logLevel?: LogLevel;
  /** More prompts follow on stdin. */
  isStreamed?: boolean;
  schema?: AnswerSchema;
  deadline?: RunDeadline;
}

/** Runs a turn for each prompt, with nobody to ask. The exit code is that of the first to fail. */
export async function runPrint(
  session: Session,
  options: PrintOptions,
): Promise<number> {
  const { format, logLevel = 'warn', schema, deadline } = options;
  let current = session;
  watch(current, format, logLevel);
  const stopped = new AbortController();
  const stop = (): void => {
    stopped.abort();
    current.interrupt();
  };
  onStopSignal(stop);
  if (deadline) deadline.stop = stop;
  const moveTo = (next: Session): void => {
    current = next;
    watch(next, format, logLevel);
  };

  void options.piped?.follow((text) => {
    const isOpen = current.turn?.open === true;
    if (isOpen) void current.run(text, [], '');
    return isOpen;
  });

  let code = 0;
  // A request to interrupt may come before the inputs ahead of it have begun a turn.
  let answered = options.prompt ? -1 : 0;
  let interruptedInputs = -1;
  const interrupt = (inputs: number): void => {
    if (current.turn) current.interrupt();
    else interruptedInputs = inputs;
  };
  for await (const input of inputsOf(options, stopped.signal, interrupt)) {
    const unsubscribe = current.subscribe(({ type }) => {
      if (type !== 'turn_start' || answered >= interruptedInputs) return;
      interruptedInputs = -1;
      current.interrupt();
    });
    const result =
      'stopReason' in input ? input : await resultOf(current, input, moveTo);
    unsubscribe();
    answered++;
    const checked = schema ? withStructured(result, schema) : result;
    const own = printResult(
      format,
      deadline?.explain(checked) ?? checked,
      current.id,
    );
    code ||= own;
    // At the levels that show more, the turn's own notice has said it.
    const isWatched = isatty(2) && logLevel === 'warn';
    if (isWatched && (result.changedFiles.length > 0 || result.check))
      writeErr(describeOutcome(result));
    if (stopped.signal.aborted && result.stopReason === 'interrupted') break;
  }
  options.piped?.warnIfUnused();
  if (deadline) deadline.exitCode = code;
  return code;
}

/** Each is a prompt, or the result of an input that made none. */
async function* inputsOf(
  { prompt, typed, isStreamed }: PrintOptions,
  stopped: AbortSignal,
  interrupt: (inputs: number) => void,
): AsyncGenerator<Submission | TurnResult> {
  if (prompt) yield { text: prompt, typed };
  if (!isStreamed) return;
  const { streamedInputs } = await import('./stream-input.ts');
  const reader = streamedInputs(interrupt).getReader();
  stopped.addEventListener('abort', () => void reader.cancel());
  while (!stopped.aborted) {
    const { value } = await reader.read();
    if (!value) break;
    yield 'error' in value ? emptyTurn('config_error', value.error) : value;
  }
  if (stopped.aborted) yield emptyTurn(...INTERRUPTED);
}

/** With a schema, the text is JSON that fits it, or nothing: a script may read it blindly. */
function withStructured(
  result: TurnResult,
  schema: AnswerSchema,
): ScriptResult {
  const reading = schema.read(result.text);
  if ('value' in reading)
    return {
      ...result,
      text: JSON.stringify(reading.value),
      structured: reading.value,
    };
  const failed = { ...result, text: '' };
  if (result.stopReason !== 'end_turn') return failed;
  const error = `The answer does not fit the schema: ${reading.problem}. It was: ${head(result.text, MAX_QUOTED_CHARS)}`;
  return { ...failed, stopReason: 'error', error };
}

/** `moveTo` is called if a command, such as /resume, goes on in another session. */
async function resultOf(
  session: Session,
  submission: Submission,
  moveTo: (session: Session) => void,
): Promise<TurnResult> {
  // A command such as /workflow works in a turn, whose figures the script gets.
  let last = emptyTurn('end_turn');
  const unsubscribe = session.subscribe((event) => {
    if (event.type === 'turn_end') last = event.result;
  });
  try {
    const { command = {}, turn } = await submit(session, submission, {
      afterCommand({ session: next }) {
        if (next && next !== session) moveTo(next);
      },
    });
    return (await turn) ?? { ...last, text: commandText(command) };
  } catch (error) {
    const failure = error instanceof UsageError ? 'config_error' : 'error';
    const stopReason =
      last.stopReason === 'end_turn' ? failure : last.stopReason;
    return { ...last, stopReason, text: '', error: messageOf(error) };
  } finally {
    unsubscribe();
  }
}

function watch(
  session: Session,
  format: OutputFormat,
  logLevel: LogLevel,
): void {
  session.subscribe(reportProgress(logLevel));
  if (format === 'stream-json') {
    printJson({
      type: 'session',
      session_id: session.id,
      model: session.model.name,
      cwd: session.cwd,
    });
    session.subscribe((event) => {
      if (event.type !== 'turn_end') printJson(event);
    });
  }
}
