import { describe, expect, test } from 'bun:test';
import { createHttpClient } from '../../../src/platform/http.ts';
import { askWindow } from '../../../src/services/llm/catalog.ts';
import { sseText } from '../../support/model-server/replies.ts';
import { startModelServer } from '../../support/model-server.ts';
import { brief, chatStream, chunk, connect, refusal, text } from './harness.ts';

const failure = (promise) => promise.catch((error) => error);
const effortOf = ({ body }) =>
  body.reasoning_effort ??
  body.reasoning?.effort ??
  body.output_config?.effort ??
  'none';

describe('an effort that the model lacks', () => {
  const GLM = 'This model always engages in thinking; use low, high, or max';
  const GLM_CN = '该模型始终思考，不支持关闭思考；请使用 low、high 或 max。';
  const openai = (level) =>
    `Unsupported value: '${level}' is not supported with this model. Supported values are: 'medium', 'high', and 'xhigh'.`;
  const claude = (level) =>
    `This model does not support effort level '${level}'. Supported levels: high, low, max, medium.`;
  const gemini = (level) =>
    `Thinking level ${level.toUpperCase()} is not supported for this model.`;

  test.each([
    [{ preset: 'zhipu' }, () => GLM, ['medium', 'high']],
    [{ preset: 'zhipu' }, () => GLM_CN, ['none', 'low']],
    [{ preset: 'zhipu' }, () => GLM_CN, ['minimal', 'low']],
    [{ api: 'responses' }, openai, ['none', 'medium']],
    [{ api: 'responses' }, openai, ['max', 'xhigh']],
    [{ api: 'anthropic' }, claude, ['xhigh', 'high']],
    [{ preset: 'gemini' }, gemini, ['max', 'xhigh', 'high']],
  ])('%j gets the nearest (%#)', async (endpoint, complaint, levels) => {
    const taken = levels.at(-1);
    using model = connect(
      (request) =>
        effortOf(request) === taken
          ? 'ok'
          : refusal(400, complaint(effortOf(request))),
      { ...endpoint, reasoningEffort: levels[0] },
    );
    await model.ask();
    await model.ask();
    expect(model.requests.map(effortOf)).toEqual([...levels, taken]);
    expect(model.notices.at(-1)).toEndWith(`using "${taken}".`);
  });

  test('is an error once no level is left', async () => {
    using model = connect((sent) => refusal(400, gemini(effortOf(sent))), {
      reasoningEffort: 'high',
    });
    expect((await failure(model.ask())).kind).toBe('fatal');
    expect(model.requests.length).toBeLessThan(8);
  });

  test('is not sought where the field itself is unknown', async () => {
    const complaint = "reasoning_effort: Extra inputs, input: 'high'";
    using model = connect([refusal(400, complaint), 'ok'], {
      preset: 'dashscope',
      reasoningEffort: 'high',
    });
    await model.ask();
    expect(model.requests[1].body).not.toHaveProperty('reasoning_effort');
  });
});

test.each([
  [
    { api: 'responses', reasoningEffort: 'high' },
    {
      message: 'Your organization must be verified to generate summaries.',
      param: 'reasoning.summary',
    },
    ['summary', '"high"'],
  ],
  [
    { api: 'responses', reasoningEffort: 'low' },
    { message: "Unsupported parameter: 'reasoning.effort' is not supported" },
    ['effort', 'tools'],
  ],
  [
    { api: 'anthropic', temperature: 0.2, topP: 0.9 },
    { message: '`temperature` and `top_p` cannot both be specified' },
    ['top_p', 'temperature'],
  ],
  [
    { api: 'anthropic', preset: 'anthropic' },
    { message: 'tools.0.custom.eager_input_streaming: Extra inputs' },
    ['eager_input_streaming', '"stream":true'],
  ],
])('%j loses only what %j refuses', async (endpoint, error, [gone, kept]) => {
  using model = connect([{ status: 400, body: { error } }, 'ok'], endpoint);
  await model.ask();
  const [first, second] = model.requests.map(({ raw }) => raw);
  expect(first).toContain(gone);
  expect(second).not.toContain(gone);
  expect(second).toContain(kept);
  expect(model.notices).toHaveLength(1);
});

test('a call whose arguments are held back may be silent for longer', async () => {
  const call = (part) => chunk({ tool_calls: [{ index: 0, function: part }] });
  async function* pieces() {
    yield sseText([call({ name: 'Read', arguments: '{"limit":' })]);
    await Bun.sleep(1000);
    yield sseText([call({ arguments: '1}' }), chunk({}, 'tool_calls')]);
  }
  const headers = { 'content-type': 'text/event-stream' };
  using model = connect([new Response(pieces(), { headers })], {
    streamIdleSeconds: 0.5,
  });
  expect(brief(await model.ask())).toEqual([['Read', { limit: 1 }]]);
});

test.each([
  ['anthropic/claude-opus-5', 2],
  ['~anthropic/claude-opus-latest', 2],
  ['qwen/qwen3-coder-plus', 2],
  ['qwen/qwen3.5-plus-02-15', 0],
  ['openai/gpt-5.5', 0],
])('OpenRouter: %s gets %d cache marks', async (name, marks) => {
  using model = connect(['ok'], { preset: 'openrouter', model: name });
  const image = { type: 'image', mediaType: 'image/png', data: 'AAAA' };
  await model.ask([{ role: 'user', parts: [text('see'), image] }]);
  expect(model.requests[0].raw.split('cache_control')).toHaveLength(marks + 1);
});

test('OpenRouter: a low balance shortens the reply, until it is spent', async () => {
  const affords = (tokens) =>
    refusal(
      402,
      `This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford ${tokens}.`,
    );
  using model = connect([affords(11782), 'ok', affords(663)], {
    preset: 'openrouter',
  });
  await model.ask();
  expect(model.requests[1].body.max_completion_tokens).toBe(11782);
  expect(model.notices).toEqual([expect.stringContaining('balance')]);
  expect((await failure(model.ask())).kind).toBe('quota');
});

test('Gemini: a call that it finds malformed is asked for again', async () => {
  const finish = 'function_call_filter: MALFORMED_FUNCTION_CALL';
  using model = connect([chatStream([], finish), 'ok']);
  expect((await model.ask()).parts).toMatchObject([text('ok')]);
});

test.each([
  ['1311', 'fatal'],
  ['1314', 'quota'],
])('Zhipu: a 429 with the code %s is not retried', async (code, kind) => {
  const body = { error: { code, message: 'See your plan.' } };
  using model = connect([{ status: 429, body }]);
  expect((await failure(model.ask())).kind).toBe(kind);
  expect(model.requests).toHaveLength(1);
});

test.each([
  'Cannot truncate prompt with n_keep (12378) >= n_ctx (4096)',
  'However, the model is loaded with context length of only 4096 tokens',
])('LM Studio: "%s" is an overflow', async (error) => {
  using model = connect([{ status: 400, body: { error } }]);
  expect(await failure(model.ask())).toMatchObject({
    kind: 'overflow',
    details: { contextWindow: 4096 },
  });
});

test.each([
  ['deepseek', 'chat', { id: 'm', context_window: 1_000_000 }],
  ['anthropic', 'anthropic', { id: 'm-20251001', max_input_tokens: 1_000_000 }],
])("%s's list gives the window", async (preset, api, entry) => {
  const list = ({ query }) => {
    const usual = api === 'anthropic' ? 20 : Infinity;
    const limit = Number(new URLSearchParams(query).get('limit') ?? usual);
    return { data: [...Array(20).fill({ id: 'x' }), entry].slice(0, limit) };
  };
  using server = startModelServer([], { routes: { '/v1/models': list } });
  const endpoint = { preset, api, baseUrl: server.url, model: 'm' };
  expect(await askWindow(endpoint, createHttpClient({ env: {} }))).toBe(1e6);
});

test.each([
  ['none', false],
  ['high', true],
])('vLLM: the effort %s sets both switches', async (reasoningEffort, on) => {
  using model = connect(['ok'], { preset: 'vllm', reasoningEffort });
  await model.ask();
  expect(model.requests[0].body.chat_template_kwargs).toMatchObject({
    enable_thinking: on,
    thinking: on,
  });
});

test('Azure gets the cache key', async () => {
  using model = connect(['ok'], { preset: 'azure', api: 'responses' });
  await model.ask(undefined, { cacheKey: 'k' });
  expect(model.requests[0].body.prompt_cache_key).toBe('k');
});
