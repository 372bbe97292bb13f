import type { Session } from '../../agent/session.ts';
import { outcomeText, runSlash } from '../../agent/slash.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { emptyTurn } from '../../protocol/report.ts';
import { type Format, printJson, printResult } from './output.ts';
import { type LogLevel, reportProgress } from './progress.ts';

export interface PrintOptions {
  prompt: string;
  format: Format;
  logLevel?: LogLevel;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs one turn with nobody to ask, and resolves to the exit code. */
export async function runPrint(
  session: Session,
  { prompt, format, logLevel = 'warn' }: PrintOptions,
): Promise<number> {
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
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      session.interrupt();
      process.once(signal, () => process.exit(130));
    });
  }
  return printResult(format, await answer(session, prompt), session.id);
}

async function answer(session: Session, line: string): Promise<TurnResult> {
  const outcome = await runSlash(session, line);
  if (!outcome) return session.run(line);
  if (outcome.prompt) return session.run(outcome.prompt);
  return { ...emptyTurn('end_turn'), text: outcomeText(outcome) };
}
