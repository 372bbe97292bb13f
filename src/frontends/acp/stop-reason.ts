import type { PromptResponse } from '@agentclientprotocol/sdk';
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { ModelError } from '../../services/llm/provider.ts';

type StopReason = PromptResponse['stopReason'];

const lastReply = perSession((): { stop?: StopReason } => ({}));

/** Notes a reply that was filtered or cut, which a turn's result calls only an error. */
export const replyWatcher: Extension = {
  name: 'acp',
  onTurnStart(session) {
    lastReply(session).stop = undefined;
  },
  async aroundModel(request, next, session) {
    const last = lastReply(session);
    last.stop = undefined;
    try {
      const reply = await next(request);
      if (reply.stop === 'length') last.stop = 'max_tokens';
      return reply;
    } catch (error) {
      if (error instanceof ModelError && error.details.filtered)
        last.stop = 'refusal';
      throw error;
    }
  },
};

/** Throws for a failure that the protocol has no stop reason for. */
export function stopReasonOf(session: Session, result: TurnResult): StopReason {
  if (result.stopReason === 'end_turn') return 'end_turn';
  if (result.stopReason === 'interrupted') return 'cancelled';
  if (result.stopReason === 'max_turns') return 'max_turn_requests';
  const { stop } = lastReply(session);
  if (stop) return stop;
  throw new Error(result.error);
}
