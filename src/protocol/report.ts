import type { CheckResult, Denial, StopReason, TurnResult } from './event.ts';
import { noUsage } from './message.ts';

/** A turn's outcome as scripts see it. The field names are public. */
export interface Report {
  ok: boolean;
  result: string;
  is_error: boolean;
  stop_reason: StopReason;
  num_turns: number;
  error: string | null;
  session_id: string | null;
  usage: {
    input_tokens: number;
    output_tokens: number;
    cache_read_tokens: number;
    cache_write_tokens: number;
  };
  denied: Denial[];
  changed_files: string[];
  check: CheckResult | null;
}

export const EXIT_CODES: Readonly<Record<StopReason, number>> = {
  end_turn: 0,
  error: 1,
  config_error: 2,
  max_turns: 3,
  check_failed: 5,
  interrupted: 130,
};

export function toReport(turn: TurnResult, sessionId?: string): Report {
  const ok = turn.stopReason === 'end_turn';
  return {
    ok,
    result: turn.text,
    is_error: !ok,
    stop_reason: turn.stopReason,
    num_turns: turn.replies,
    error: turn.error ?? null,
    session_id: sessionId ?? null,
    usage: {
      input_tokens: turn.usage.input,
      output_tokens: turn.usage.output,
      cache_read_tokens: turn.usage.cacheRead,
      cache_write_tokens: turn.usage.cacheWrite,
    },
    denied: turn.denied,
    changed_files: turn.changedFiles,
    check: turn.check ?? null,
  };
}

const MAX_NAMED_FILES = 12;

/** A list of files that is short enough for one line. */
export function nameFiles(paths: readonly string[]): string {
  const more = paths.length - MAX_NAMED_FILES;
  const named = paths.slice(0, MAX_NAMED_FILES).join(', ');
  return more > 0 ? `${named} and ${more} more` : named;
}

/** What a turn really did, whatever the model says of it. */
export function describeOutcome({ changedFiles, check }: TurnResult): string {
  return [
    changedFiles.length > 0
      ? `Files changed: ${nameFiles(changedFiles)}`
      : 'No files changed.',
    check &&
      `${check.passed ? 'Check passed' : 'Check failed'}: ${check.command}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** The result of a turn in which nothing has happened. */
export function emptyTurn(stopReason: StopReason, error?: string): TurnResult {
  return {
    stopReason,
    error,
    text: '',
    replies: 0,
    usage: noUsage(),
    denied: [],
    changedFiles: [],
    check: undefined,
  };
}
