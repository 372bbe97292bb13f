import type OpenAI from 'openai';
import { Stream } from 'openai/core/streaming';
import type { ServerEvent } from './wire.ts';

/** The SDK prints to the console unless it is given a client with no logger. */
const SILENT_CLIENT = {} as OpenAI;
const EVENT_END = /\r\n\r\n|\n\n|\r\r/;

/** Decodes the server-sent events of Chat Completions and Responses. */
export function decodeEvents(
  body: AsyncIterable<Uint8Array>,
): AsyncIterable<ServerEvent> {
  return Stream.fromSSEResponse<ServerEvent>(
    new Response(withoutKeepAlives(body)),
    new AbortController(),
    SILENT_CLIENT,
    true,
    'events',
  );
}

/** Gateways send events such as `data: ping`, at which the SDK would give up. */
async function* withoutKeepAlives(
  body: AsyncIterable<Uint8Array>,
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  let tail = '';
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    rest += text;
    // Searching all of a long event at each of its chunks would be quadratic.
    const hasEnd = EVENT_END.test(tail + text);
    tail = (tail + text).slice(-3);
    if (!hasEnd) continue;
    const events = rest.split(EVENT_END);
    rest = events.pop() ?? '';
    const kept = events.map(forDecoder).join('');
    if (kept) yield kept;
  }
  yield forDecoder(rest);
}

function forDecoder(event: string): string {
  if (/^data:\s*\[DONE]/m.test(event)) return 'data: [DONE]\n\n';
  if (/^data:\s*\{/m.test(event)) return `${event}\n\n`;
  if (!/^event:\s*error\s*$/m.test(event)) return '';
  const message = /^data:(.*)/m.exec(event)?.[1]?.trim() ?? '';
  return `event: error\ndata: ${JSON.stringify({ message })}\n\n`;
}
