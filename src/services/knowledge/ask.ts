import { withinMs } from '../../platform/signals.ts';
import { textOf } from '../../protocol/message.ts';
import type { Model } from '../llm/model.ts';
import type { Ask } from './stages.ts';

const TIMEOUT_MS = 120_000;

export function askerOf(model: Model, outer?: AbortSignal): Ask {
  return async (text) => {
    const signal = withinMs(TIMEOUT_MS, outer);
    const reply = await model.provider.complete({
      system: 'You help a search engine to find documents.',
      messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
      tools: [],
      signal,
    });
    signal.throwIfAborted();
    return textOf(reply);
  };
}
