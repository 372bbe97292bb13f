import { messageOf, UsageError } from '../platform/errors.ts';
import type { StopReason, TurnResult } from '../protocol/event.ts';
import { addUsage, type ContentPart } from '../protocol/message.ts';
import { emptyTurn } from '../protocol/report.ts';
import type { Session } from './session.ts';

export interface Input {
  text: string;
  /** Such as images. */
  attached: readonly ContentPart[];
  /** The part of `text` that the person typed, if some of it was piped in. */
  typed?: string;
  /** It was sent while a turn was running. */
  steers?: boolean;
}

/** All that happens from a prompt to the final answer. */
export class Turn {
  /** Whether the loop would still take more input. */
  open = true;
  /** Whoever began it can set the mode, and is there to approve a plan. */
  approvesPlan = false;
  /** The text of each input that has been taken. */
  readonly prompts: string[] = [];
  /** What a person typed of those. */
  readonly typed: string[] = [];
  readonly startedAt = Date.now();
  /** Counts the fresh starts from 0. */
  attempt = 0;
  /** What the check printed, while it fails. */
  checkOutput?: string;
  /** The check failed at first and passes now, and nothing else was asked for. */
  isFixed = false;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  /** `queued` is input that the model has not seen yet. */
  constructor(
    readonly queued: Input[],
    readonly result = emptyTurn('end_turn'),
  ) {}

  /** A part of this turn that can be stopped by itself, as by a time-out. */
  branch(): Turn {
    const branch = new Turn([], this.result);
    if (this.signal.aborted) branch.stop();
    this.signal.addEventListener('abort', () => branch.stop(), {
      signal: branch.signal,
    });
    return branch;
  }

  stop(): void {
    this.open = false;
    this.controller.abort();
  }
}

export type TurnEnding = [reason: StopReason, error?: string];
export type TurnWork = (turn: Turn) => Promise<TurnEnding>;

/** The model cannot finish the work. The `retry` hooks may let it try afresh. */
export class TurnFailure extends Error {
  constructor(
    message: string,
    readonly reason: StopReason = 'error',
  ) {
    super(message);
  }
}

export const INTERRUPTED: TurnEnding = ['interrupted', 'Interrupted.'];

/** Does a turn's work between its hooks, and turns any failure into a result. */
export async function runTurn(
  session: Session,
  turn: Turn,
  work: TurnWork,
): Promise<TurnResult> {
  // A child works within its parent's turn, so these hooks are not its own.
  const extensions = session.parent ? [] : session.setup.extensions;
  let ending: TurnEnding;
  try {
    session.emit({ type: 'turn_start' });
    for (const extension of extensions) await extension.onTurnStart?.(session);
    ending = await work(turn);
  } catch (error) {
    const reason = error instanceof UsageError ? 'config_error' : 'error';
    ending = turn.signal.aborted ? INTERRUPTED : [reason, messageOf(error)];
  }
  turn.open = false;
  await session.closeChildren();
  // Words typed just before the end stay in the conversation.
  for (const { text, attached } of turn.queued.splice(0)) {
    session.record({
      role: 'user',
      parts: [...attached, { type: 'text', text }],
    });
  }
  for (const extension of extensions) {
    try {
      await extension.onTurnEnd?.(session);
    } catch (error) {
      session.notify('warning', `${extension.name}: ${messageOf(error)}`);
    }
  }
  const { check } = turn.result;
  if (ending[0] === 'end_turn' && check?.passed === false)
    ending = ['check_failed', `The check still fails: ${check.command}`];
  const total = session.parent?.turn?.result;
  if (total) {
    total.usage = addUsage(total.usage, turn.result.usage);
    total.denied.push(...turn.result.denied);
  }
  return { ...turn.result, stopReason: ending[0], error: ending[1] };
}
