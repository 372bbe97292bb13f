import { fstatSync } from 'node:fs';
import { writeErr, writeOut, writeRaw } from '../../platform/stdio.ts';
import type { StopReason, TurnResult } from '../../protocol/event.ts';
import { EXIT_CODES, toReport } from '../../protocol/report.ts';
import { withShownPaths } from '../../services/storage/vaults.ts';

export const FORMATS = ['text', 'json', 'stream-json'] as const;
export type OutputFormat = (typeof FORMATS)[number];

/** A turn's result, with what only a script's options can add. */
export interface ScriptResult extends Omit<TurnResult, 'stopReason'> {
  stopReason: StopReason | 'max_seconds';
  /** The answer, where a schema was given and it fits. */
  structured?: unknown;
}

/** Writes a run's last words, and returns its exit code. */
export function printResult(
  format: OutputFormat,
  turn: ScriptResult,
  sessionId?: string,
): number {
  // Time is a limit as turns are, and has their exit code.
  const stopReason =
    turn.stopReason === 'max_seconds' ? 'max_turns' : turn.stopReason;
  const error = turn.error && withShownPaths(turn.error);
  const report = {
    ...toReport({ ...turn, stopReason, error }, sessionId),
    stop_reason: turn.stopReason,
    structured_output: turn.structured,
  };
  if (format === 'json') printJson(report);
  else if (format === 'stream-json') printJson({ type: 'result', ...report });
  else if (turn.text) printAnswer(turn.text);
  if (error) writeErr(`minicode: ${error}`);
  return EXIT_CODES[stopReason];
}

/** Also escapes what a terminal would obey, or a reader take for a line end. */
export function printJson(
  value: unknown,
  replacer?: (key: string, value: unknown) => unknown,
): void {
  writeRaw(
    JSON.stringify(value, replacer).replace(
      /[\u007f-\u009f\u2028\u2029]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  );
}

/** A file gets the model's exact text; a terminal may be behind any pipe. */
function printAnswer(text: string): void {
  if (fstatSync(1).isFile()) writeRaw(text);
  else writeOut(text);
}
