import type { Session } from '../../agent/session.ts';
import { type Outcome, outcomeText, runSlash } from '../../agent/slash.ts';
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
  let current = session;
  watch(current, format, logLevel);
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      current.interrupt();
      process.once(signal, () => process.exit(130));
    });
  }
  const outcome = (await runSlash(session, prompt)) ?? { prompt };
  current = outcome.session ?? session;
  if (current !== session) watch(current, format, logLevel);
  return printResult(format, await answer(current, outcome), current.id);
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

async function answer(session: Session, outcome: Outcome): Promise<TurnResult> {
  if (outcome.prompt) return session.run(outcome.prompt);
  return { ...emptyTurn('end_turn'), text: outcomeText(outcome) };
}
