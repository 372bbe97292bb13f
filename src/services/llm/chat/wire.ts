import { decodeEvents } from '../openai-events.ts';
import type { Wire } from '../wire.ts';
import { ChatReader } from './reader.ts';
import { chatBody } from './request.ts';

export const wire: Wire = {
  path: (base) =>
    `${base.replace(/\/chat\/completions$/, '')}/chat/completions`,
  body: chatBody,
  decode: decodeEvents,
  reader: (draft) => new ChatReader(draft),
};
