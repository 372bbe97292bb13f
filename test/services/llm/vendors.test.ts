import { describe, expect, test } from 'bun:test';
import * as z from 'zod';
import {
  renderReply,
  sse,
  sseText,
} from '../../support/model-server/replies.ts';
import { APIS, chunk, connect, refusal, text } from './harness.ts';

const SSE = { headers: { 'content-type': 'text/event-stream' } };
const failure = (promise) => promise.catch((error) => error);

/** The notice of the first retry, which is not waited for. */
async function firstNotice(step, endpoint) {
  using model = connect([step], endpoint);
  const abort = new AbortController();
  let notice = '';
  const onNotice = (said) => {
    notice = said;
    abort.abort();
  };
  await model.ask(undefined, { signal: abort.signal, onNotice });
  return notice;
}

const gemini = (quotaId) => ({
  status: 429,
  body: [
    {
      error: {
        code: 429,
        message: 'You exceeded your current quota, please check your plan.',
        details: [{ violations: [{ quotaId }] }, { retryDelay: '34s' }],
      },
    },
  ],
});

describe('a wait that is stated in the body', () => {
  test.each([
    ['Rate limit reached. Please try again in 1m3.5s. Visit', '63.5'],
    ['Rate limit reached. Please try again in 800ms.', '0.8'],
    ['Requests exceeded. Please retry after 20 seconds.', '20.0'],
    ['You exceeded your current quota. Please retry in 7.25s.', '7.3'],
  ])('%s', async (message, seconds) => {
    expect(await firstNotice(refusal(429, message))).toContain(`${seconds} s)`);
  });

  test("Gemini's holds, unless the day's quota is spent", async () => {
    expect(await firstNotice(gemini('TokensPerMinute'))).toContain('34.0 s)');
    using model = connect([gemini('RequestsPerDay')]);
    expect((await failure(model.ask())).kind).toBe('quota');
  });

  test('inside a failed response', async () => {
    const error = {
      code: 'rate_limit_exceeded',
      message: 'Rate limit reached. Please try again in 11.054s.',
    };
    const step = sse([
      { type: 'response.failed', response: { status: 'failed', error } },
    ]);
    expect(await firstNotice(step, { api: 'responses' })).toContain('11.1 s)');
  });
});

test.each([
  [400, "This model's maximum prompt length is 131072 but it has 9", 131072],
  [400, 'Please reduce the length of the messages or completion.', null],
  [
    400,
    "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
    8192,
  ],
  [422, '`inputs` tokens + `max_new_tokens` must be <= 4097. Given: 5', 4097],
  [400, 'Input is too long for requested model.', null],
  [400, 'Too many input tokens. Max input tokens: 8192', null],
  [400, 'too large for model with 32768 maximum context length', 32768],
  [400, 'prompt token count of 70000 exceeds the limit of 64000', 64000],
  [400, 'exceeds the maximum allowed input length of 131,040 tokens', 131040],
  [
    413,
    'Request too large on tokens per minute (TPM): Limit 6000, Requested 9000, rate_limit_exceeded',
    6000,
  ],
])('%d %s is an overflow', async (status, message, window) => {
  using model = connect([refusal(status, message)]);
  const { kind, details } = await failure(model.ask());
  expect([kind, details.contextWindow ?? null]).toEqual(['overflow', window]);
});

test("OpenRouter's provider is quoted, and heeded", async () => {
  const wrapped = (message) => ({
    code: 400,
    message: 'Provider returned error',
    metadata: { raw: JSON.stringify({ error: { message } }) },
  });
  using model = connect([
    { status: 400, body: { error: wrapped('tools.0: bad name') } },
    sse([
      { choices: [{ error: wrapped('prompt is too long: 9 > 8 maximum') }] },
    ]),
  ]);
  expect((await failure(model.ask())).message).toEndWith(
    'Provider returned error: tools.0: bad name',
  );
  expect((await failure(model.ask())).kind).toBe('overflow');
});

describe.each(APIS)('%s streams', (api) => {
  const reply = { text: 'Half of it, and the rest.' };
  const events = async () =>
    (
      await renderReply(
        reply,
        { api, body: { stream: true }, messages: [] },
        0,
      ).text()
    ).split(/(?<=\n\n)/);
  const stream = (pieces) => new Response(pieces(), SSE);
  const never = new Promise(() => {});

  test('pass over keep-alives, with any line ends', async () => {
    const noise = 'data: ping\n\nevent: ping\n\n: comment\n\ndata:\n\n';
    const body = (await events()).join(noise);
    for (const end of ['\n', '\r\n']) {
      using model = connect([new Response(body.replaceAll('\n', end), SSE)], {
        api,
      });
      expect((await model.ask()).parts).toMatchObject([text(reply.text)]);
    }
  });

  test('give an error in plain text its due', async () => {
    const body = 'event: error\ndata: invalid_request: no such thing\n\n';
    using model = connect([new Response(body, SSE)], { api });
    expect((await failure(model.ask())).message).toContain('no such thing');
  });

  test('are retried when they fall silent, but not for ever', async () => {
    const all = await events();
    const begun = all.slice(0, all.findIndex((one) => /Hal/.test(one)) + 1);
    const silent = () =>
      stream(async function* () {
        yield begun.join('');
        await never;
      });
    const endpoint = { api, streamIdleSeconds: 0.05 };
    using once = connect([silent(), 'ok'], endpoint);
    expect((await once.ask()).parts).toMatchObject([text('ok')]);
    expect(once.shown('text')).toBe('ok');
    expect(once.notices).toEqual([expect.stringContaining('stopped for')]);
    using always = connect(silent, endpoint);
    expect((await failure(always.ask())).message).toContain('stopped for');
    expect(always.requests).toHaveLength(3);
  });

  test('may be slow to begin', async () => {
    const all = await events();
    const slow = stream(async function* () {
      yield ': accepted\n\n';
      await Bun.sleep(300);
      yield all.join('');
    });
    using model = connect([slow], { api, streamIdleSeconds: 0.02 });
    expect((await model.ask()).parts).toMatchObject([text(reply.text)]);
  });
});

test('a prompt that is being read, or a reply that has ended, is no stall', async () => {
  async function* pieces() {
    yield sseText([{ prompt_progress: { processed: 1, total: 9 } }]);
    await Bun.sleep(300);
    yield sseText([chunk({ content: 'ok' }, 'stop')]);
    await new Promise(() => {});
  }
  using model = connect([new Response(pieces(), SSE)], {
    streamIdleSeconds: 0.02,
  });
  expect(await model.ask()).toMatchObject({ stop: 'end', parts: [text('ok')] });
});

test('schemas are sent in the subset that Gemini takes', async () => {
  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });
  const parameters = z.toJSONSchema(
    z.object({
      const: z.int().positive().lt(10),
      kind: z.literal('a'),
      size: z.literal([1, 2]),
      env: z.record(z.string(), z.string()).describe('Variables.'),
      tree,
    }),
  );
  using model = connect(['ok']);
  await model.ask(undefined, {
    tools: [{ name: 'T', description: 'T', parameters }],
  });
  expect(model.requests[0].body.tools[0].function.parameters).toEqual({
    type: 'object',
    required: ['const', 'kind', 'size', 'env', 'tree'],
    properties: {
      const: { type: 'integer', minimum: 1, maximum: 9 },
      kind: { type: 'string', enum: ['a'] },
      size: { type: 'number', description: '{"enum":[1,2]}' },
      env: {
        type: 'object',
        description: 'Variables. {"additionalProperties":{"type":"string"}}',
      },
      tree: {
        type: 'object',
        required: ['children'],
        properties: { children: { type: 'array', items: { type: 'object' } } },
      },
    },
  });
});

test('a reference that is wrapped in allOf is written out', async () => {
  const parameters = {
    properties: {
      size: { description: 'Its size.', allOf: [{ $ref: '#/$defs/Size' }] },
    },
    $defs: { Size: { type: 'string', enum: ['S', 'L'] } },
  };
  using model = connect(['ok']);
  await model.ask(undefined, {
    tools: [{ name: 'T', description: 'T', parameters }],
  });
  const sent = model.requests[0].body.tools[0].function.parameters;
  expect(sent.properties.size).toEqual({
    type: 'string',
    enum: ['S', 'L'],
    description: 'Its size.',
  });
});

const ON = { type: 'enabled' };
test.each([
  ['moonshot', 'kimi-k2.6', 'high', { thinking: ON }],
  ['moonshot', 'kimi-k2.6', 'none', { thinking: { type: 'disabled' } }],
  ['moonshot', 'kimi-k3', 'high', { reasoning_effort: 'high' }],
  ['deepseek', 'm', 'high', { thinking: ON, reasoning_effort: 'high' }],
  ['dashscope', 'm', 'low', { enable_thinking: true, reasoning_effort: 'low' }],
  ['anthropic', 'm', 'none', { thinking: { type: 'disabled' } }],
  [
    'anthropic',
    'm',
    'high',
    { thinking: { type: 'adaptive', display: 'summarized' } },
  ],
])('%s, %s, effort %s', async (preset, name, reasoningEffort, fields) => {
  const api = preset === 'anthropic' ? preset : 'chat';
  using model = connect(['ok'], { preset, api, model: name, reasoningEffort });
  await model.ask();
  const { thinking, reasoning_effort, enable_thinking } =
    model.requests[0].body;
  expect({ thinking, reasoning_effort, enable_thinking }).toEqual(fields);
});

test.each([
  [
    { api: 'anthropic', reasoningEffort: 'none' },
    '"thinking.type.disabled" is not supported for this model',
    'disabled',
  ],
  [
    { api: 'responses', reasoningEffort: 'none' },
    "Unsupported value: 'none' is not supported with this model.",
    '"none"',
  ],
  [
    { api: 'anthropic', reasoningEffort: 'high' },
    'thinking.adaptive.display: Extra inputs are not permitted',
    'display',
  ],
  [
    { preset: 'dashscope', reasoningEffort: 'high' },
    'Unknown parameter reasoning_effort',
    'reasoning_effort',
  ],
  [
    { api: 'anthropic', temperature: 0.2 },
    '`temperature` is deprecated for this model.',
    'temperature',
  ],
])('%j gives way to "%s", and says so', async (endpoint, message, gone) => {
  using model = connect([refusal(400, message), 'ok'], endpoint);
  await model.ask();
  expect(model.requests.map(({ raw }) => raw.includes(gone))).toEqual([
    true,
    false,
  ]);
  expect(model.notices).toHaveLength(1);
});
