import type { AssistantMessage } from '../protocol/message.ts';
import type { Session } from './session.ts';

export async function askModel(
  session: Session,
  signal: AbortSignal,
): Promise<AssistantMessage> {
  return session.model.provider.complete({
    system: await session.systemPrompt(),
    messages: session.log.messages,
    tools: session.tools.declared(),
    findTool: (name) => session.tools.findSpec(name),
    cacheKey: session.id,
    signal,
    onDelta: (delta) => session.emit({ type: 'delta', delta }),
    onNotice: (text) => session.notify('warning', text),
  });
}
