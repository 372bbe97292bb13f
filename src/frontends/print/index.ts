import { existsSync } from 'node:fs';
import type { Session } from '../../agent/session.ts';
import {
  COMMAND_NAME,
  type Outcome,
  outcomeText,
  runSlash,
} from '../../agent/slash.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { onStopSignal } from '../../platform/signals.ts';
import { writeErr } from '../../platform/stdio.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { describeOutcome, emptyTurn } from '../../protocol/report.ts';
import { type Format, printJson, printResult } from './output.ts';
import { type LogLevel, reportProgress } from './progress.ts';

export interface PrintOptions {
  prompt: string;
  /** The part of `prompt` that was not piped in. */
  typed: string;
  format: Format;
  logLevel?: LogLevel;
}

/** Runs one turn with nobody to ask, and resolves to the exit code. */
export async function runPrint(
  session: Session,
  { prompt, typed, format, logLevel = 'warn' }: PrintOptions,
): Promise<number> {
  let current = session;
  watch(current, format, logLevel);
  onStopSignal(() => current.interrupt());
  const { outcome, turn } = await runCommand(session, prompt);
  current = outcome.session ?? session;
  if (current !== session) watch(current, format, logLevel);
  const result = outcome.prompt
    ? await current.run(outcome.prompt, [], typed)
    : turn;
  const code = printResult(format, result, current.id);
  // At the levels that show more, the turn's own notice has said it.
  const isWatched = process.stderr.isTTY && logLevel === 'warn';
  if (isWatched && (result.changedFiles.length > 0 || result.check))
    writeErr(describeOutcome(result));
  return code;
}

/** A command such as /workflow works in a turn, whose figures the script gets. */
async function runCommand(
  session: Session,
  line: string,
): Promise<{ outcome: Outcome; turn: TurnResult }> {
  let turn = emptyTurn('end_turn');
  const unsubscribe = session.subscribe((event) => {
    if (event.type === 'turn_end') turn = event.result;
  });
  try {
    const outcome = (await runSlash(session, line)) ?? asPrompt(line);
    return { outcome, turn: { ...turn, text: outcomeText(outcome) } };
  } catch (error) {
    const failure = error instanceof UsageError ? 'config_error' : 'error';
    const stopReason =
      turn.stopReason === 'end_turn' ? failure : turn.stopReason;
    return {
      outcome: {},
      turn: { ...turn, stopReason, text: '', error: messageOf(error) },
    };
  } finally {
    unsubscribe();
  }
}

/** A mistyped command must not pass for a success. `/tmp is full` is a prompt. */
function asPrompt(line: string): Outcome {
  const [name] = COMMAND_NAME.exec(line) ?? [];
  if (!name || existsSync(name)) return { prompt: line };
  throw new UsageError(
    `There is no command ${name}. /help lists them. To send it as a prompt, put a word before it.`,
  );
}

function watch(session: Session, format: Format, logLevel: LogLevel): void {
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
