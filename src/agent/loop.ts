import {
  type AssistantMessage,
  type ContentPart,
  callsOf,
  note,
  type TextPart,
  textOf,
} from '../protocol/message.ts';
import { startsAfresh } from '../services/context/derive.ts';
import { collectNotes, type Extension } from './extension.ts';
import { runCalls } from './pipeline.ts';
import { askModel } from './reply.ts';
import type { Session } from './session.ts';
import { StuckDetector } from './stuck.ts';
import {
  INTERRUPTED,
  type Turn,
  type TurnEnding,
  TurnFailure,
} from './turn.ts';

interface LoopOptions {
  /** More work follows in this turn, so no hook judges whether it is done. */
  interim?: boolean;
  /** One reply for each input, and none of its calls is run. */
  once?: boolean;
}

const NO_TOOLS = 'The model called a tool, and this strategy runs none.';

/** Runs the loop, and runs it afresh for as long as a `retry` hook agrees. */
export async function converse(
  session: Session,
  turn: Turn,
  options: LoopOptions = {},
): Promise<TurnEnding> {
  const { extensions } = session.setup;
  const { interim, once } = options;
  const judges = session.parent || interim || once ? [] : extensions;
  for (; ; turn.attempt++) {
    try {
      return await loop(session, turn, judges, options);
    } catch (error) {
      if (!(error instanceof TurnFailure)) throw error;
      const notes = await collectNotes(judges, (one) =>
        one.retry?.(error, session),
      );
      if (turn.signal.aborted) return INTERRUPTED;
      if (notes.length === 0) return [error.reason, error.message];
      // A small model copies what it sees, its own mistakes too.
      const afresh = session.model.small || undefined;
      session.record({ role: 'user', parts: notes, afresh });
    }
  }
}

/** The one loop: it goes on while there are calls, notes or input. */
async function loop(
  session: Session,
  turn: Turn,
  judges: readonly Extension[],
  { once }: LoopOptions,
): Promise<TurnEnding> {
  const { maxReplies = Infinity } = session.setup;
  const stuck = new StuckDetector();
  while (!turn.signal.aborted) {
    if (turn.result.replies >= maxReplies) return atLimit(maxReplies);
    await takeInput(session, turn);
    // The only new input may just have been withdrawn.
    if (session.log.messages.at(-1)?.role === 'assistant') return ['end_turn'];
    const reply = await askModel(session, turn);
    keepReply(session, turn, reply);

    const calls = callsOf(reply).map((call) =>
      once ? { ...call, fault: NO_TOOLS } : call,
    );
    const results = await runCalls(session, turn, calls, {
      yieldsToInput: !session.parent,
    });
    if (turn.signal.aborted) break;
    if (once && calls.length > 0) return ['error', NO_TOOLS];

    // Calls that gave way to the user are no failure of the model's.
    const gaveWay = calls.length > 0 && turn.queued.length > 0;
    const steering = gaveWay ? undefined : stuck.check(reply, results);
    const hook = calls.length > 0 ? 'afterStep' : 'beforeStop';
    const notes = steering
      ? [note(steering)]
      : await collectNotes(judges, (one) => one[hook]?.(session));
    tell(session, notes);
    const goesOn = calls.length + notes.length + turn.queued.length > 0;
    if (!goesOn && !turn.signal.aborted) return ['end_turn'];
  }
  return INTERRUPTED;
}

function atLimit(maxReplies: number): TurnEnding {
  return [
    'max_turns',
    `Stopped at the limit of ${maxReplies} model replies. Raise it with --max-turns.`,
  ];
}

function tell(session: Session, parts: TextPart[]): void {
  if (parts.length > 0) session.record({ role: 'user', parts });
}

async function takeInput(session: Session, turn: Turn): Promise<void> {
  const { extensions } = session.setup;
  const last = session.log.messages.at(-1);
  const isFresh = turn.queued.length > 0 || (last && startsAfresh(last));
  if (isFresh) await session.learnModel(turn.signal);
  for (let input = turn.queued.shift(); input; input = turn.queued.shift()) {
    const { text, attached, typed = text } = input;
    // A child's prompt is a model's text, which gets none of a person's rights.
    const prompt = session.parent ? '' : text;
    const parts: ContentPart[] = [];
    for (const extension of extensions) {
      const said = await extension.onPrompt?.(prompt, session);
      if (said) parts.push(...(typeof said === 'string' ? [note(said)] : said));
    }
    turn.prompts.push(text);
    if (prompt) turn.typed.push(typed);
    session.record({
      role: 'user',
      parts: [...parts, ...attached, { type: 'text', text }],
    });
  }
  if (!isFresh) return;
  tell(session, await collectNotes(extensions, (one) => one.brief?.(session)));
}

function keepReply(
  session: Session,
  { result }: Turn,
  reply: AssistantMessage,
): void {
  if (reply.stop === 'cut' && reply.parts.length === 0) return;
  result.replies++;
  result.text = textOf(reply);
  if (reply.parts.length > 0) session.record(reply);
}
