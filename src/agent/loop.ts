import { messageOf, UsageError } from '../platform/errors.ts';
import type { StopReason, TurnResult } from '../protocol/event.ts';
import {
  type AssistantMessage,
  addUsage,
  callsOf,
  note,
  textOf,
} from '../protocol/message.ts';
import { emptyTurn } from '../protocol/report.ts';
import { collectNotes } from './extension.ts';
import { runCalls } from './pipeline.ts';
import { askModel } from './reply.ts';
import type { Session } from './session.ts';
import { StallWatch } from './stall.ts';

/** All that happens from a prompt to the final answer. */
export class Turn {
  readonly result = emptyTurn('end_turn');
  /** Input that the model has not seen yet. */
  readonly queued: string[];
  /** Whether the loop would still take more input. */
  open = true;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  constructor(prompt: string) {
    this.queued = [prompt];
  }

  stop(): void {
    this.open = false;
    this.controller.abort();
  }
}

type Ending = [reason: StopReason, error?: string];

export async function runTurn(
  session: Session,
  turn: Turn,
): Promise<TurnResult> {
  session.emit({ type: 'turn_start' });
  const [stopReason, error] = await loop(session, turn).catch(endingOf);
  turn.open = false;
  for (const extension of session.setup.extensions) {
    try {
      await extension.onTurnEnd?.(session);
    } catch (failure) {
      session.notify('warning', `${extension.name}: ${messageOf(failure)}`);
    }
  }
  // Words typed just before the end stay in the conversation.
  for (const text of turn.queued.splice(0)) {
    session.record({ role: 'user', parts: [{ type: 'text', text }] });
  }
  return { ...turn.result, stopReason, error };
}

async function loop(session: Session, turn: Turn): Promise<Ending> {
  const { result, signal } = turn;
  const { maxReplies = Infinity, extensions } = session.setup;
  const stalls = new StallWatch();
  for (const extension of extensions) await extension.onTurnStart?.(session);

  while (!signal.aborted) {
    if (result.replies >= maxReplies) {
      return [
        'max_turns',
        `Stopped at the limit of ${maxReplies} model replies. Raise it with --max-turns.`,
      ];
    }
    await takeInput(session, turn);
    const reply = await askModel(session, signal);
    keepReply(session, result, reply);

    const calls = callsOf(reply);
    const results = await runCalls(session, turn, calls);
    if (signal.aborted) break;
    const stall = stalls.check(reply, results);
    if (stall) return ['error', stall];
    if (calls.length > 0) continue;

    const notes = result.text.trim()
      ? await collectNotes(extensions, (one) => one.beforeStop?.(session))
      : [note('Your reply was empty. Go on, or give your answer.')];
    if (notes.length > 0) session.record({ role: 'user', parts: notes });
    else if (turn.queued.length === 0) return ['end_turn'];
  }
  return ['interrupted', 'Interrupted.'];
}

async function takeInput(session: Session, turn: Turn): Promise<void> {
  for (const text of turn.queued.splice(0)) {
    const notes = await collectNotes(session.setup.extensions, (extension) =>
      extension.onPrompt?.(text, session),
    );
    session.record({ role: 'user', parts: [...notes, { type: 'text', text }] });
  }
}

function keepReply(
  session: Session,
  result: TurnResult,
  reply: AssistantMessage,
): void {
  if (reply.stop === 'cut' && reply.parts.length === 0) return;
  result.replies++;
  result.text = textOf(reply);
  if (reply.usage) result.usage = addUsage(result.usage, reply.usage);
  if (reply.parts.length > 0) session.record(reply);
}

function endingOf(error: unknown): Ending {
  const reason = error instanceof UsageError ? 'config_error' : 'error';
  return [reason, messageOf(error)];
}
