import type { TurnResult } from '../protocol/event.ts';
import {
  type AssistantMessage,
  type ContentPart,
  callsOf,
  note,
  textOf,
} from '../protocol/message.ts';
import { collectNotes } from './extension.ts';
import { runCalls } from './pipeline.ts';
import { askModel } from './reply.ts';
import type { Session } from './session.ts';
import { StallWatch } from './stall.ts';
import { type Ending, INTERRUPTED, type Turn } from './turn.ts';

interface Manner {
  /** More work follows in this turn, so the before-stop hooks are not asked. */
  interim?: boolean;
  /** One reply for each input, and none of its calls is run. */
  once?: boolean;
}

const NO_TOOLS = 'The model called a tool, and this strategy runs none.';

/** The one loop: it goes on while there are calls or input. */
export async function converse(
  session: Session,
  turn: Turn,
  { interim, once }: Manner = {},
): Promise<Ending> {
  const { result, signal } = turn;
  const { maxReplies = Infinity } = session.setup;
  const extensions =
    session.parent || interim || once ? [] : session.setup.extensions;
  const stalls = new StallWatch();

  while (!signal.aborted) {
    if (result.replies >= maxReplies) {
      return [
        'max_turns',
        `Stopped at the limit of ${maxReplies} model replies. Raise it with --max-turns.`,
      ];
    }
    await takeInput(session, turn);
    const reply = await askModel(session, turn);
    keepReply(session, result, reply);

    const calls = callsOf(reply).map((call) =>
      once ? { ...call, fault: NO_TOOLS } : call,
    );
    const results = await runCalls(session, turn, calls);
    if (signal.aborted) break;
    if (once && calls.length > 0) return ['error', NO_TOOLS];
    const stall = stalls.check(reply, results);
    if (stall) return ['error', stall];
    if (calls.length > 0) continue;

    const notes = result.text.trim()
      ? await collectNotes(extensions, (one) => one.beforeStop?.(session))
      : [note('Your reply was empty. Go on, or give your answer.')];
    if (notes.length > 0) session.record({ role: 'user', parts: notes });
    else if (turn.queued.length === 0) return ['end_turn'];
  }
  return INTERRUPTED;
}

async function takeInput(session: Session, turn: Turn): Promise<void> {
  for (let input = turn.queued.shift(); input; input = turn.queued.shift()) {
    const { text, attached } = input;
    // A child's prompt is a model's text, which gets none of a person's rights.
    const typed = session.parent ? '' : text;
    const parts: ContentPart[] = [];
    for (const extension of session.setup.extensions) {
      const said = await extension.onPrompt?.(typed, session);
      if (said) parts.push(...(typeof said === 'string' ? [note(said)] : said));
    }
    session.record({
      role: 'user',
      parts: [...parts, ...attached, { type: 'text', text }],
    });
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
  if (reply.parts.length > 0) session.record(reply);
}
