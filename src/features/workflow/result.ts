import type { Message } from '../../protocol/message.ts';

/** What expressions read as `steps.<id>`. The field names are public. */
export interface StepResult {
  ok: boolean;
  output: string;
  json?: unknown;
  error?: string;
  exit_code?: number;
}

export type Results = Record<string, StepResult>;

/** All that one try at a step leaves behind, so that a resume can skip it. */
export interface Attempt {
  result: StepResult;
  /** It reached a `break`, which the nearest loop has yet to obey. */
  breaks?: boolean;
  /** The results of the steps inside it. */
  inner?: Results;
  /** What it added to the conversation that agent steps share. */
  said?: Message[];
}

export interface Pause {
  path: string;
  message: string;
  options?: string[];
}

/** Ends the run for now. No retry or `continue_on_error` catches it. */
export class Paused extends Error {
  constructor(readonly pause: Pause) {
    super(pause.message);
  }
}

export function succeeded(output = '', json?: unknown): Attempt {
  return { result: { ok: true, output, json } };
}

export function failed(error: string, output = ''): Attempt {
  return { result: { ok: false, output, error } };
}

export function changedSince(before: Results, now: Results): Results {
  return Object.fromEntries(
    Object.entries(now).filter(([id, result]) => result !== before[id]),
  );
}
