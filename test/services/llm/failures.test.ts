import { expect, test } from 'bun:test';
import { createServer } from 'node:http';
import { until } from '../../support/minicode.ts';
import { sse, sseText } from '../../support/model-server/replies.ts';
import { callsOf, chunk, connect, refusal, text } from './harness.ts';

const NOW = { 'retry-after': '0' };
const failure = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );

/** Sends the events; then hangs, or breaks the connection. */
async function partial(events, reset) {
  let seen = 0;
  const server = createServer(async (_request, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (seen++)
      return response.end(sseText([chunk({ content: 'ok' }, 'stop')]));
    response.write(sseText(events));
    if (!reset) return;
    await until(() => model.deltas.some(({ kind }) => kind !== 'waiting'));
    response.destroy();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const model = connect([], {
    url: `http://127.0.0.1:${server.address().port}/v1`,
  });
  return {
    ...model,
    [Symbol.dispose]() {
      model.close();
      server.closeAllConnections();
      server.close();
    },
  };
}

test.each(
  [
    [401, 'Incorrect API key provided: sk-secret-1', 'auth'],
    [400, 'API key not valid.', 'auth'],
    [429, 'You exceeded your current quota', 'quota'],
    [400, 'Your credit balance is too low', 'quota'],
    [500, 'insufficient balance (1008)', 'quota'],
    [402, 'Pay up', 'quota'],
    [400, 'Bad schema', 'fatal'],
    [
      400,
      'prompt is too long: 210000 tokens > 200000 maximum',
      'overflow',
      200000,
    ],
    [
      400,
      'maximum context length is 8192 tokens. However, you requested 9000',
      'overflow',
      8192,
    ],
    [
      400,
      'input token count (9) exceeds the maximum number of tokens allowed (8)',
      'overflow',
      8,
    ],
    [
      400,
      'exceeded model token limit: 262144 (requested: 300000)',
      'overflow',
      262144,
    ],
    [400, 'Range of input length should be [1, 30720]', 'overflow', 30720],
    [
      500,
      'request (5000 tokens) exceeds the available context size (4096 tokens)',
      'overflow',
      4096,
    ],
    [400, 'Prompt 超长', 'overflow'],
  ].map(([status, message, kind, window]) => ({
    status,
    message,
    kind,
    window,
  })),
)(
  '$status $message stops at once',
  async ({ status, message, kind, window }) => {
    using model = connect([refusal(status, message)], {
      apiKey: 'sk-secret-1',
    });
    const error = await failure(model.ask());
    expect([error.kind, error.details.contextWindow]).toEqual([kind, window]);
    expect(error.message).toContain(model.origin);
    expect(error.message).not.toContain('sk-secret-1');
    expect(model.requests).toHaveLength(1);
  },
);

test.each([
  [429, 'Slow down'],
  [429, 'You exceeded your current quota, see /error-code#token-limit'],
  [402, 'In flight'],
  [529, 'Overloaded'],
])('%d %s is retried', async (status, message) => {
  using model = connect([refusal(status, message, NOW), 'ok']);
  expect((await model.ask()).parts).toEqual([text('ok')]);
  expect(model.notices).toEqual([expect.stringContaining('in 0.0 s')]);
});

test('retries run out, and an hour is not waited for', async () => {
  using busy = connect(() => refusal(503, 'Busy', NOW));
  expect((await failure(busy.ask())).kind).toBe('retry');
  expect(busy.requests).toHaveLength(6);
  using late = connect([refusal(429, 'Later', { 'retry-after': '3600' })]);
  expect((await failure(late.ask())).message).toContain('60 minutes');
});

test('an abort ends the wait for a retry', async () => {
  using model = connect([refusal(429, 'Later', { 'retry-after': '200' })]);
  const abort = new AbortController();
  const onNotice = () => setTimeout(() => abort.abort());
  const reply = await model.ask(undefined, { signal: abort.signal, onNotice });
  expect(reply).toMatchObject({ stop: 'cut', parts: [] });
  expect(model.requests).toHaveLength(1);
});

test('an abort keeps what had arrived', async () => {
  using model = await partial([chunk({ content: 'So far' })], false);
  const abort = new AbortController();
  const onDelta = (delta) => delta.kind === 'text' && abort.abort();
  const reply = await model.ask(undefined, { signal: abort.signal, onDelta });
  expect(reply).toMatchObject({ stop: 'cut', parts: [text('So far')] });
});

test('a broken connection is retried, unless a call was on it', async () => {
  using prose = await partial([chunk({ content: 'Half' })], true);
  expect((await prose.ask()).parts).toEqual([text('ok')]);
  expect(prose.shown('text')).toBe('ok');
  const tool_calls = [
    { id: 'a', function: { name: 'Write', arguments: '{"' } },
  ];
  using call = await partial([chunk({ tool_calls })], true);
  expect(callsOf(await call.ask())[0].fault).toContain('cut off');
});

test('errors inside a 200 are errors', async () => {
  using model = connect([
    sse([{ error: { code: 400, message: 'Bad schema' } }]),
    Response.json({ base_resp: { status_code: 1008, status_msg: 'No money' } }),
    sse([chunk({}, 'model_context_window_exceeded')]),
  ]);
  for (const kind of ['fatal', 'quota', 'overflow']) {
    expect((await failure(model.ask())).kind).toBe(kind);
  }
});

test('a missing /v1 is named, behind a 404 or a web page', async () => {
  for (const routes of [{}, { '/chat/completions': new Response('<html>') }]) {
    using model = connect([], { path: '' }, { routes });
    expect((await failure(model.ask())).message).toContain(`try ${model.url}`);
  }
});

test('a key that cannot be sent is not quoted', async () => {
  using model = connect([], { apiKey: 'sk-one\ntwo' });
  expect((await failure(model.ask())).message).toMatch(
    /^(?!.*sk-one).*line break/s,
  );
});

test('gives way on a field, on images and on a cap that does not fit', async () => {
  using model = connect(
    [
      refusal(422, 'Unknown field stream_options'),
      refusal(500, 'image input is not supported'),
      refusal(
        400,
        'maximum context length is 8000 tokens. However, you requested 9000 tokens (5000 in the messages, 4000 in the completion)',
      ),
      'ok',
    ],
    { maxOutputTokens: 4000 },
  );
  const image = { type: 'image', mediaType: 'image/png', data: 'QUJD' };
  await model.ask([{ role: 'user', parts: [image] }]);
  expect(model.requests[3].body).toMatchObject({
    stream: true,
    max_tokens: 3000,
  });
  expect(model.requests[3].raw).not.toMatch(/stream_options|QUJD/);
  expect(model.notices).toHaveLength(3);
});
