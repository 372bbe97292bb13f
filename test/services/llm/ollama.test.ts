import { expect, test } from 'bun:test';
import { createHttpClient } from '../../../src/platform/http.ts';
import { createModel } from '../../../src/services/llm/index.ts';
import { startModelServer } from '../../support/model-server.ts';
import { after, brief, TOOLS, text, user } from './harness.ts';

const lines = (...chunks) =>
  new Response(chunks.map((one) => `${JSON.stringify(one)}\n`).join(''), {
    headers: { 'content-type': 'application/x-ndjson' },
  });
const ok = () => lines({ message: { content: 'ok' }, done: true });

/** What a real Ollama with a model of a few bytes cannot be made to do. */
function ollama(replies, { show = {}, ...settings } = {}) {
  const sent = [];
  const server = startModelServer([], {
    routes: {
      '/api/version': { version: '0.24.0' },
      '/api/ps': { models: [] },
      '/api/show': {
        model_info: {
          'general.architecture': 'x',
          'x.context_length': 262_144,
        },
        ...show,
      },
      '/api/chat': ({ body }) => replies[sent.push(body) - 1],
    },
  });
  const model = createModel(
    {
      preset: 'ollama',
      api: 'chat',
      baseUrl: server.url,
      model: 'm',
      stream: true,
      ...settings,
    },
    createHttpClient({ env: {} }),
  );
  const notices = [];
  const { signal } = new AbortController();
  const onNotice = (notice) => notices.push(notice);
  return {
    ...server,
    sent,
    notices,
    window: () => model.askWindow(signal),
    ask: (messages = [user('hi')]) =>
      model.provider.complete({
        system: 'S',
        messages,
        tools: TOOLS,
        signal,
        onNotice,
      }),
  };
}

test('thinking, calls and images make a round trip', async () => {
  const call = {
    id: 'c1',
    function: { name: 'Read', arguments: { file_path: 'a' } },
  };
  using model = ollama([
    lines(
      { message: { thinking: 'Hmm.' } },
      { message: { content: 'So.', tool_calls: [call] } },
      { done: true, prompt_eval_count: 70, eval_count: 7 },
    ),
    ok(),
  ]);
  const reply = await model.ask();
  expect(brief(reply)).toEqual([['Read', { file_path: 'a' }]]);
  expect(reply.usage).toMatchObject({ input: 70, output: 7 });
  const image = { type: 'image', mediaType: 'image/png', data: 'QUJD' };
  await model.ask([...after(reply), { role: 'user', parts: [image] }]);
  expect(model.sent[1].options).toEqual({ num_ctx: 16_384 });
  expect(model.sent[1].messages.slice(2)).toEqual([
    { role: 'assistant', content: 'So.', thinking: 'Hmm.', tool_calls: [call] },
    { role: 'tool', content: 'done', tool_name: 'Read', tool_call_id: 'c1' },
    { role: 'user', content: 'go on', images: ['QUJD'] },
  ]);
});

test('a window that the memory cannot hold is halved, and then is the limit', async () => {
  const refusal = (status, error) => Response.json({ error }, { status });
  using model = ollama([
    refusal(
      500,
      'model requires more system memory (9 GiB) than is available (8 GiB)',
    ),
    ok(),
    refusal(400, 'the input length exceeds the context length'),
  ]);
  expect((await model.ask()).parts).toEqual([text('ok')]);
  expect(model.notices).toEqual([expect.stringContaining('trying 8192')]);
  expect(await model.ask().catch((error) => error)).toMatchObject({
    kind: 'overflow',
    details: { contextWindow: 8192 },
  });
});

test('a reply that the window cut off is asked for again, in a larger one', async () => {
  const full = {
    done: true,
    done_reason: 'length',
    prompt_eval_count: 384,
    eval_count: 16_000,
  };
  using model = ollama([lines({ message: { content: 'Long' } }, full), ok()]);
  expect((await model.ask()).parts).toEqual([text('ok')]);
  expect(model.sent.map(({ options }) => options.num_ctx)).toEqual([
    16_384, 32_768,
  ]);
});

test("a Modelfile's window and stop sequences hold", async () => {
  const parameters = 'num_ctx    100000\nstop    "<|end|>"';
  using model = ollama([ok()], { show: { parameters }, toolCalls: 'text' });
  await model.ask();
  expect(await model.window()).toBe(100_000);
  expect(model.sent[0].options).toMatchObject({
    num_ctx: 100_000,
    stop: expect.arrayContaining(['<|end|>']),
  });
});
