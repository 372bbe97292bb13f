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
import type { TurnResult } from '../../protocol/event.ts';
import { emptyTurn } from '../../protocol/report.ts';
import { type Format, printJson, printResult } from './output.ts';
import { type LogLevel, reportProgress } from './progress.ts';

export interface PrintOptions {
  prompt: string;
  format: Format;
  logLevel?: LogLevel;
}

/** Runs one turn with nobody to ask, and resolves to the exit code. */
export async function runPrint(
  session: Session,
  { prompt, format, logLevel = 'warn' }: PrintOptions,
): Promise<number> {
  let current = session;
  watch(current, format, logLevel);
  onStopSignal(() => current.interrupt());
  const { outcome, turn } = await runCommand(session, prompt);
  current = outcome.session ?? session;
  if (current !== session) watch(current, format, logLevel);
  const result = outcome.prompt ? await current.run(outcome.prompt) : turn;
  return printResult(format, result, current.id);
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
