import type { Session } from '../../agent/session.ts';
import { commandText } from '../../agent/slash.ts';
import { type Submission, submit } from '../../agent/submit.ts';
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
  const result = await resultOf(session, { text: prompt, typed }, (next) => {
    current = next;
    watch(next, format, logLevel);
  });
  const code = printResult(format, result, current.id);
  // At the levels that show more, the turn's own notice has said it.
  const isWatched = process.stderr.isTTY && logLevel === 'warn';
  if (isWatched && (result.changedFiles.length > 0 || result.check))
    writeErr(describeOutcome(result));
  return code;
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
