import { describe, expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { findPreset, presetForUrl } from '../../../src/services/llm/presets.ts';
import { renderReply, sse } from '../../support/model-server/replies.ts';
import {
  APIS,
  after,
  brief,
  callsOf,
  connect,
  refusal,
  resultsFor,
  text,
  user,
} from './harness.ts';

const INPUT = { file_path: 'a.txt', content: '你好 "x" }\n😀' };
const STEP = {
  reasoning: 'Hmm.',
  text: 'Writing.',
  calls: [{ name: 'Write', input: INPUT, id: 'c1' }],
  usage: { input: 70, output: 7 },
};
const IMAGE = { type: 'image', mediaType: 'image/png', data: 'QUJD' };
const SSE = { headers: { 'content-type': 'text/event-stream' } };
const streamOf = (api) =>
  renderReply(STEP, { api, body: { stream: true }, messages: [] }, 0).bytes();

describe.each(APIS)('%s', (api) => {
  test.each([true, false])('a round trip, stream: %p', async (stream) => {
    using model = connect([STEP, 'ok'], { api, stream });
    const reply = await model.ask();
    expect(reply).toMatchObject({
      stop: 'end',
      usage: { input: 70, output: 7 },
      parts: [{ text: 'Hmm.' }, text('Writing.'), { id: 'c1', input: INPUT }],
    });
    expect(model.deltas[0]).toEqual({ kind: 'waiting' });
    expect(model.shown('text')).toBe('Writing.');
    expect(model.shown('reasoning')).toBe('Hmm.');
    await model.ask(after(reply));
    const sent = model.requests[1];
    expect(sent).toMatchObject({
      system: 'Be brief.',
      tools: ['Read', 'Write'],
      lastResult: 'done',
    });
    expect(sent.raw).toContain(
      {
        chat: '"reasoning_content":"Hmm."',
        responses: 'sealed-0',
        anthropic: 'signed-0',
      }[api],
    );
  });

  test.each(APIS)('takes a history from another %s model', async (from) => {
    const calls = [{ name: 'Read', id: 'functions.Read:0' }];
    using other = connect([{ ...STEP, calls }], { api: from });
    using model = connect(['ok'], { api });
    await model.ask(after(await other.ask()));
    expect(model.requests[0].raw).not.toMatch(/Hmm|sealed|signed|fc_|msg_/);
  });

  test('merges turns, drops empty ones and mends lone surrogates', async () => {
    using model = connect([{ reasoning: 'Only this.' }, 'ok'], { api });
    await model.ask([user('a'), await model.ask(), user('b\ud83d \\ud83d')]);
    expect(model.requests[1].messages).toEqual([
      { role: 'user', text: expect.stringMatching(/^a\n+b\ufffd \\ud83d$/) },
    ]);
  });

  test('sends the images of users and tools', async () => {
    using model = connect([STEP, 'ok'], { api });
    const reply = await model.ask();
    const picture = { role: 'user', parts: [IMAGE] };
    await model.ask([picture, reply, ...resultsFor(reply, [IMAGE]), user('x')]);
    expect(model.requests[1].raw.match(/QUJD/g)).toHaveLength(2);
  });

  test.each(['stop', 'length', undefined])(
    'broken arguments are a fault, finish: %p',
    async (finish) => {
      const calls = [
        { name: 'Write', input: '{"file_path":"a","content":"ha' },
      ];
      using model = connect([{ calls, finish }, 'ok'], { api });
      const reply = await model.ask();
      expect(callsOf(reply)[0].fault).toContain('cut off');
      expect(brief(reply)).toEqual([['Write', {}]]);
      await model.ask(after(reply));
    },
  );

  test('distrusts the last call at the output cap', async () => {
    const calls = [{ name: 'Read' }, { name: 'Write', input: INPUT }];
    using model = connect([{ calls, finish: 'length' }], { api });
    const reply = await model.ask();
    expect(reply.stop).toBe('length');
    expect(callsOf(reply).map((call) => !!call.fault)).toEqual([false, true]);
  });

  test('a repeated id is replaced', async () => {
    using model = connect([STEP, STEP, 'ok'], { api });
    const history = after(await model.ask());
    const second = await model.ask(history);
    expect(callsOf(second)[0].id).not.toBe('c1');
    await model.ask([...history, second, ...resultsFor(second)]);
  });

  test('any chunking of the bytes gives the same message', async () => {
    const bytes = await streamOf(api);
    let cuts = [];
    async function* pieces() {
      for (const [n, start] of [0, ...cuts].entries()) {
        yield bytes.slice(start, cuts[n]);
        await Bun.sleep(0);
      }
    }
    using model = connect(() => new Response(pieces(), SSE), { api });
    const whole = await model.ask();
    expect(brief(whole)).toEqual([['Write', INPUT]]);
    const offsets = fc.uniqueArray(
      fc.integer({ min: 1, max: bytes.length - 1 }),
      { size: 'medium' },
    );
    const property = fc.asyncProperty(offsets, async (chosen) => {
      cuts = chosen.toSorted((a, b) => a - b);
      expect(await model.ask()).toEqual(whole);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test('a cut at any byte leaves no partial call to run', async () => {
    const bytes = await streamOf(api);
    let length = 0;
    using model = connect(() => new Response(bytes.slice(0, length), SSE), {
      api,
    });
    const outcomes = new Set();
    for (; length <= bytes.length; length++) {
      const abort = new AbortController();
      const request = { signal: abort.signal, onNotice: () => abort.abort() };
      const [call] = callsOf(await model.ask(undefined, request));
      if (call) expect(call.input).toEqual(call.fault ? {} : INPUT);
      outcomes.add(call ? !!call.fault : 'retried');
    }
    expect(outcomes).toEqual(new Set(['retried', true, false]));
  });

  test('falls back from streaming, and remembers', async () => {
    using model = connect(
      ({ body }) =>
        body.stream ? refusal(400, 'Streaming is not supported') : 'ok',
      { api },
    );
    await model.ask();
    expect((await model.ask()).parts).toMatchObject([text('ok')]);
    expect(model.requests.map((r) => r.body.stream)).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("ignores the SDKs' variables", async () => {
    const names = ['API_KEY', 'AUTH_TOKEN', 'ORG_ID', 'CUSTOM_HEADERS'].flatMap(
      (name) => [`OPENAI_${name}`, `ANTHROPIC_${name}`],
    );
    const unset = names.filter((name) => !(name in process.env));
    for (const name of unset) process.env[name] = 'x-leak: leak';
    using model = connect(['ok'], { api });
    await model.ask().finally(() => {
      for (const name of unset) delete process.env[name];
    });
    expect(JSON.stringify(model.requests[0].headers)).not.toMatch(
      /leak|authorization|key/,
    );
  });
});

describe('anthropic', () => {
  const api = 'anthropic';

  test.each(['', '/', '/v1/'])('takes the base path %p', async (path) => {
    using model = connect(['ok'], { api, path, apiKey: 'k' });
    await model.ask();
    expect(model.requests[0].headers['x-api-key']).toBe('k');
    expect(model.requests[0].raw.match(/cache_control/g)).toHaveLength(2);
  });

  test('drops refused thinking for good, and keeps what follows', async () => {
    const bound = refusal(400, 'Invalid `signature` in `thinking` block.');
    const step = { reasoning: 'Hmm.', text: 'ok' };
    using model = connect([step, bound, step, 'ok'], { api });
    const history = after(await model.ask());
    await model.ask([...history, await model.ask(history), user('more')]);
    expect(model.requests[3].raw.match(/signed-\d/g)).toEqual(['signed-2']);
  });

  test('gives an older model a budget and its own cap', async () => {
    using model = connect(
      [
        refusal(400, 'adaptive thinking is not supported on this model'),
        refusal(400, 'max_tokens: 32000 > 8192, the maximum for m-20241022'),
        'ok',
      ],
      { api, reasoningEffort: 'high', temperature: 0.2 },
    );
    await model.ask();
    const { body } = model.requests[2];
    expect(body).toMatchObject({
      max_tokens: 8192,
      thinking: { budget_tokens: 4096 },
    });
    expect(body.temperature).toBeUndefined();
  });

  test('counts cached tokens in, from events with no name', async () => {
    const usage = {
      input_tokens: 5,
      cache_read_input_tokens: 90,
      cache_creation_input_tokens: 5,
    };
    const events = [
      { type: 'message_start', message: { usage } },
      {
        type: 'message_delta',
        delta: { stop_reason: 'end_turn' },
        usage: { input_tokens: null, output_tokens: 3 },
      },
    ];
    using model = connect([sse(events.map((e) => JSON.stringify(e)))], { api });
    expect((await model.ask()).usage).toEqual({
      input: 100,
      output: 3,
      cacheRead: 90,
      cacheWrite: 5,
    });
  });
});

test.each([
  ['responses', '', '/openai/v1/responses', ''],
  ...[
    '/openai',
    '/openai/responses',
    '/openai/v1',
    '/openai/deployments/d',
  ].map((path) => [
    'responses',
    `${path}?api-version=2025-04-01-preview`,
    '/openai/v1/responses',
    '',
  ]),
  [
    'chat',
    '/openai/v1?api-version=preview',
    '/openai/v1/chat/completions',
    '?api-version=preview',
  ],
  [
    'chat',
    '/openai/deployments/d?api-version=1',
    '/openai/deployments/d/chat/completions',
    '?api-version=1',
  ],
])('Azure %s at %p', async (api, path, sentPath, query) => {
  const routes = { [sentPath]: { output: [], choices: [{ message: {} }] } };
  using model = connect(
    [],
    { api, path, preset: 'azure', apiKey: 'k' },
    { routes },
  );
  await model.ask();
  expect(model.otherRequests).toMatchObject([
    { query, headers: { 'api-key': 'k' } },
  ]);
});

test('presets are found by name, and by a vendor host alone', () => {
  expect(['Llama.CPP', 'kimi', 'constructor'].map(findPreset)).toEqual([
    'llamacpp',
    'moonshot',
    undefined,
  ]);
  const urls = [
    'https://x.openai.azure.com',
    'https://api.openai.com.example/v1',
    'http://localhost:11434/v1',
  ];
  expect(urls.map(presetForUrl)).toEqual(['azure', undefined, undefined]);
});
