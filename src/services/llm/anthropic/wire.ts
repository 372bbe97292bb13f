import { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { Wire } from '../wire.ts';
import { AnthropicReader } from './reader.ts';
import { anthropicBody } from './request.ts';

export const wire: Wire = {
  path: (base) => `${base.replace(/\/v1(\/messages)?$/, '')}/v1/messages`,
  headers: { 'anthropic-version': '2023-06-01' },
  keyHeader: 'x-api-key',
  defaultCap: 32_000,
  body: anthropicBody,
  async *decode(body) {
    for await (const { event, data } of Stream.rawEvents(new Response(body))) {
      const isJson = data.trimStart().startsWith('{');
      if (isJson) yield { event, data: JSON.parse(data) };
      else if (event === 'error') yield { event, data: { message: data } };
    }
  },
  reader: (draft) => new AnthropicReader(draft),
};
