import { note } from '../protocol/message.ts';
import type { AskModel } from './extension.ts';
import type { Session } from './session.ts';

/**
 * Has the green folder's model load, and read all that will come before the
 * user's next words. Any other model is left alone.
 */
export async function warmUp(
  session: Session,
  signal: AbortSignal,
): Promise<void> {
  const { model } = session;
  if (!model.local) return;
  const sections = await session.promptSections();
  const ask = session.setup.extensions.reduceRight<AskModel>(
    (next, { aroundModel }) =>
      aroundModel ? (one) => aroundModel(one, next, session) : next,
    (one) => model.provider.complete(one),
  );
  await ask({
    system: sections.map(({ text }) => text).join('\n\n'),
    messages: [
      ...session.context.messages(),
      { role: 'user', parts: [note('.')] },
    ],
    tools: session.tools.declared(),
    cacheKey: session.id,
    maxOutputTokens: 1,
    warmUp: true,
    signal,
    // A turn that has begun meanwhile is waiting for this very work.
    onDelta(delta) {
      if (session.busy && delta.kind === 'waiting')
        session.emit({ type: 'delta', delta });
    },
    onNotice(text) {
      if (session.busy) session.notify('warning', text);
    },
  });
}
