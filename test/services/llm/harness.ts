import { createHttpClient } from '../../../src/platform/http.ts';
import { createProvider } from '../../../src/services/llm/index.ts';
import { sse } from '../../support/model-server/replies.ts';
import { startModelServer } from '../../support/model-server.ts';

export const APIS = ['chat', 'responses', 'anthropic'];

const tool = (name, properties) => ({
  name,
  description: name,
  parameters: { type: 'object', properties },
});
export const TOOLS = [
  tool('Read', { file_path: { type: 'string' }, limit: { type: 'integer' } }),
  tool('Write', { file_path: { type: 'string' }, content: { type: 'string' } }),
];

export const text = (value) => ({ type: 'text', text: value });
export const user = (value) => ({ role: 'user', parts: [text(value)] });
export const callsOf = (reply) => reply.parts.filter((p) => p.type === 'call');
export const brief = (reply) => callsOf(reply).map((c) => [c.name, c.input]);
export const resultsFor = (reply, parts = [text('done')]) =>
  callsOf(reply).map(({ id, name }) => ({
    role: 'tool',
    callId: id,
    name,
    parts,
    isError: false,
  }));

export const chunk = (delta, finish_reason) => ({
  choices: [{ delta, finish_reason }],
});
export const chatStream = (deltas, finish = 'stop') =>
  sse([...deltas.map((delta) => chunk(delta)), chunk({}, finish), '[DONE]']);
export const refusal = (status, message, headers) => ({
  status,
  headers,
  body: { error: { message } },
});

/** A provider and the scripted server that it talks to. */
export function connect(script, endpoint = {}, options = {}) {
  const server = startModelServer(script, options);
  const provider = createProvider(
    {
      api: 'chat',
      model: 'm',
      stream: true,
      ...endpoint,
      baseUrl: endpoint.url ?? server.origin + (endpoint.path ?? '/v1'),
    },
    createHttpClient({ env: {} }),
  );
  const deltas = [];
  const notices = [];
  return {
    ...server,
    deltas,
    notices,
    ask: (messages = [user('hi')], request = {}) =>
      provider.complete({
        system: 'Be brief.',
        messages,
        tools: TOOLS,
        signal: new AbortController().signal,
        onDelta: (delta) => deltas.push(delta),
        onNotice: (notice) => notices.push(notice),
        ...request,
      }),
    /** What a screen would show now. */
    shown: (kind) =>
      deltas
        .slice(deltas.findLastIndex((delta) => delta.kind === 'restart') + 1)
        .flatMap((delta) => (delta.kind === kind ? delta.text : []))
        .join(''),
  };
}

/** The reply, a result for each call, and so the next request's history. */
export const after = (reply) => [
  user('hi'),
  // As it would come back from a session log.
  JSON.parse(JSON.stringify(reply)),
  ...resultsFor(reply),
  user('go on'),
];
