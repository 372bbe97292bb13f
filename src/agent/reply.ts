import {
  type AssistantMessage,
  addUsage,
  callsOf,
  noUsage,
} from '../protocol/message.ts';
import { truncatedWindow } from '../services/context/truncation.ts';
import { ModelError, type ModelRequest } from '../services/llm/provider.ts';
import { type ModelWork, RAISE_WINDOW } from './context.ts';
import type { AskModel } from './extension.ts';
import { RepetitionWatch } from './repetition.ts';
import type { Session } from './session.ts';

const MAX_SHRINKS = 4;
/** Characters of repetition. A small model falls into it often, and writes slowly. */
const TOLERATED_REPETITION = { small: 400, other: 3000 };

/** Gets a reply from a model that has read the whole context. */
export async function askModel(
  session: Session,
  work: ModelWork,
): Promise<AssistantMessage> {
  const { context } = session;
  await context.fit(work);
  for (let shrinks = 0; ; shrinks++) {
    try {
      const reply = await attempt(session, work);
      // The results of these calls will be cut to fit the window.
      if (callsOf(reply).length > 0)
        await context.learnWindow(work.signal, { warm: true });
      return reply;
    } catch (error) {
      const overflowed =
        error instanceof ModelError && error.kind === 'overflow';
      if (!overflowed || shrinks === MAX_SHRINKS) throw error;
      session.notify('warning', error.message);
      await context.shrinkTo(error.details.contextWindow, work);
    }
  }
}

async function attempt(
  session: Session,
  { signal, result }: ModelWork,
): Promise<AssistantMessage> {
  const sections = await session.promptSections();
  const repetition = new RepetitionWatch(
    TOLERATED_REPETITION[session.model.small ? 'small' : 'other'],
  );
  const request: ModelRequest = {
    system: sections.map(({ text }) => text).join('\n\n'),
    messages: session.context.messages(),
    tools: session.tools.declared(),
    findTool: (name) => session.tools.findSpec(name),
    cacheKey: session.id,
    signal: AbortSignal.any([signal, repetition.signal]),
    onDelta(delta) {
      repetition.see(delta);
      session.emit({ type: 'delta', delta });
    },
    onNotice: (text) => session.notify('warning', text),
  };
  const expected = session.context.read().tokens;
  const ask = session.setup.extensions.reduceRight<AskModel>(
    (next, { aroundModel }) =>
      aroundModel ? (one) => aroundModel(one, next, session) : next,
    async (one) => repetition.trim(await session.model.provider.complete(one)),
  );
  const complete = (): Promise<AssistantMessage> => ask(request);
  const reply = await (session.parent
    ? session.setup.slots.use(complete)
    : complete());
  result.usage = addUsage(result.usage, reply.usage ?? noUsage());

  const contextWindow = truncatedWindow(request, reply, expected);
  if (!contextWindow) return reply;
  session.emit({ type: 'delta', delta: { kind: 'restart' } });
  throw new ModelError(
    'overflow',
    `The server truncated the prompt: it read ${reply.usage?.input} of about ${expected} tokens. Going on with a context window of ${contextWindow}. ${RAISE_WINDOW}`,
    { contextWindow },
  );
}
