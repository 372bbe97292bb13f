import { Stream } from 'openai/core/streaming';
import type { JsonObject } from '../../../protocol/message.ts';
import type { Wire } from '../wire.ts';
import { OllamaReader } from './reader.ts';
import { ollamaBody } from './request.ts';

export const wire: Wire = {
  path: (base) => base.replace(/(\/v1(\/chat\/completions)?)?$/, '/api/chat'),
  body: ollamaBody,
  // A stream has one JSON object on each line.
  async *decode(body) {
    const lines = Stream.fromReadableStream<JsonObject>(
      new Response(body).body as ReadableStream,
      new AbortController(),
    );
    for await (const data of lines) yield { data };
  },
  reader: (draft) => new OllamaReader(draft),
};
