import type { Message, Usage } from './message.ts';
import type { Request } from './request.ts';
import type { View } from './view.ts';

/** A piece of the reply that is being written. */
export type Delta =
  | { kind: 'text' | 'reasoning'; text: string }
  /** Arguments of a call are arriving; `size` counts characters so far. */
  | { kind: 'call'; name: string; size: number }
  /** The model is reading the prompt; counts come where servers give them. */
  | { kind: 'waiting'; done?: number; total?: number }
  /** The attempt failed: forget the deltas so far. */
  | { kind: 'restart' };

export type StopReason =
  | 'end_turn'
  | 'error'
  | 'config_error'
  | 'max_turns'
  | 'check_failed'
  | 'interrupted';

export interface Denial {
  tool: string;
  input: unknown;
  reason: string;
  /** Allow rules that would permit the call; empty if none can. */
  rules: string[];
}

/** The command that says whether the work is done, and what it said. */
export interface CheckResult {
  command: string;
  passed: boolean;
  /** The tests that the turn changed, if the check may pass only for that. */
  changed_tests?: string[];
}

export interface TurnResult {
  stopReason: StopReason;
  /** The last reply's text. */
  text: string;
  replies: number;
  error?: string;
  usage: Usage;
  denied: Denial[];
  /** From the working folder. */
  changedFiles: string[];
  check?: CheckResult;
}

export type Level = 'info' | 'warning' | 'error';

export type SessionEvent =
  | { type: 'turn_start' }
  | { type: 'delta'; delta: Delta }
  | { type: 'message'; message: Message }
  /** A call has been taken up, or has progress to show. */
  | { type: 'tool'; callId: string; name: string; title: string; view?: View }
  | { type: 'request'; request: Request }
  | { type: 'request_closed'; id: string }
  | { type: 'notice'; level: Level; text: string }
  | { type: 'turn_end'; result: TurnResult };
