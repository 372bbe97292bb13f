import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import type { Message } from '../../protocol/message.ts';
import type { Scope } from '../../services/workflow/expression.ts';
import type { Dialect } from '../../services/workflow/quoting.ts';
import type { Results } from './result.ts';
import type { RunLog } from './run-log.ts';

export interface StepEvent {
  /** Names this very run of the step, as in `fix[2]/check`. */
  path: string;
  id?: string;
  /** `restored`: it had finished before the run was resumed. */
  status: 'running' | 'succeeded' | 'failed' | 'skipped' | 'restored';
  output?: string;
  error?: string;
}

/** What all the steps of a run share. */
export interface Run {
  session: Session;
  log: RunLog;
  /** Of the agent steps without `fresh_context`. */
  conversation: Message[];
  /** For the pause at which a resumed run had stopped. */
  answer?: { path: string; text: string };
  dialect(): Dialect;
  onStep(event: StepEvent): void;
}

/** Where in a run a step is. */
export interface Frame {
  run: Run;
  turn: Turn;
  path: string;
  /** `inputs`, `loop` and the loops' `as` names. */
  names: Scope;
  results: Results;
  /** The nearest `timeout`, in seconds. */
  timeout?: number;
  /** The run goes on after a failure here, so a resume must not try again. */
  forgiven: boolean;
}

export function scopeOf({ names, results }: Frame): Scope {
  return { ...names, steps: results };
}
