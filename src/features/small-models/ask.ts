import type { AskModel } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import {
  type AssistantMessage,
  callsOf,
  textOf,
} from '../../protocol/message.ts';
import type { ModelRequest } from '../../services/llm/provider.ts';
import { actionsIn } from './actions.ts';
import { asPlainText } from './plain.ts';

/** The likeliest reply comes first, with and without the old code. Later ones must differ. */
const GREEDY_ATTEMPTS = 2;
const VARIED_TEMPERATURE = 0.8;
/** While a check fails, more talk than this before any code leads nowhere. */
const MAX_PREAMBLE_CHARS = 900;
/** A line that may have completed an action. */
const MAY_END_ACTION = /(?:```|~~~)[ \t]*\n?$|^\W*[A-Z]{3,6}\W*:.*\n/m;

/** Asks for a reply in Markdown, and adds the calls that it stands for. */
export async function askInMarkdown(
  request: ModelRequest,
  next: AskModel,
  session: Session,
): Promise<AssistantMessage> {
  const enough = new AbortController();
  let text = '';
  let checked = 0;
  let checking = Promise.resolve();
  const check = async (sofar: string): Promise<void> => {
    if (!enough.signal.aborted && (await actionsIn(sofar, session, false)).end)
      enough.abort();
  };
  const isFixing = session.turn?.checkOutput !== undefined;
  const attempt = session.turn?.attempt ?? 0;
  const reply = await next({
    ...request,
    messages: asPlainText(
      request.messages,
      request.tools.map(({ name }) => name),
    ),
    callsInText: true,
    defaults: {
      temperature: attempt < GREEDY_ATTEMPTS ? 0 : VARIED_TEMPERATURE,
      reasoningEffort: 'none',
    },
    signal: AbortSignal.any([request.signal, enough.signal]),
    onDelta(delta) {
      request.onDelta?.(delta);
      if (delta.kind === 'restart') [text, checked] = ['', 0];
      if (delta.kind !== 'text') return;
      text += delta.text;
      if (
        isFixing &&
        text.length > MAX_PREAMBLE_CHARS &&
        !/```|\n[ \t]{2}/.test(text)
      )
        enough.abort();
      if (!/[\n`~]/.test(delta.text)) return;
      const ends = MAY_END_ACTION.test(text.slice(checked));
      checked = text.lastIndexOf('\n') + 1;
      // What follows an action is guesswork or a retelling, and slow to write.
      const sofar = text;
      if (ends) checking = checking.then(() => check(sofar)).catch(() => {});
    },
  });
  await checking;
  const wasStopped = request.signal.aborted && reply.stop !== 'repeat';
  if (wasStopped || callsOf(reply).length > 0) return reply;

  const whole = textOf(reply);
  const { calls, end } = await actionsIn(whole, session, reply.stop === 'end');
  if (calls.length === 0 && !end && !enough.signal.aborted) return reply;
  const reasoning = reply.parts.filter((part) => part.type === 'reasoning');
  return {
    ...reply,
    stop: 'end',
    parts: [
      ...reasoning,
      { type: 'text', text: whole.slice(0, end) },
      ...calls,
    ],
  };
}
