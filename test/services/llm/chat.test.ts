import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { sse } from '../../support/model-server/replies.ts';
import { after, brief, chatStream, chunk, connect, text } from './harness.ts';

const A = '{"limit":1}';
const B = '{"limit":2}';
const piece = (index, id, name, json) => ({
  index,
  id,
  function: { name, arguments: json },
});
const _ = undefined;

test.each(
  Object.entries({
    'no index': [
      piece(_, 'a', 'Read', '{"li'),
      piece(_, _, _, 'mit":1}'),
      piece(_, 'b', 'Read', B),
    ],
    'index 0 twice': [piece(0, 'a', 'Read', A), piece(0, 'b', 'Read', B)],
    'no ids': [piece(0, _, 'Read', A), piece(1, _, 'Read', B)],
    'no ids, index 0 twice': [
      piece(0, _, 'Read', A),
      piece(0, _, 'Read', ''),
      piece(0, _, _, B),
    ],
    'one id twice': [piece(0, 'a', 'Read', A), piece(1, 'a', 'Read', B)],
    'id and name echoed': [
      piece(0, 'a', 'Read', '{"limit"'),
      piece(0, 'a', 'Read', ':1}'),
      piece(0, 'a', 'Read', ''),
      piece(1, 'b', 'Read', B),
    ],
    'no id, name echoed': [
      piece(0, _, 'Read', A),
      piece(0, _, 'Read', ''),
      piece(1, _, 'Read', B),
      piece(1, _, 'Read', ''),
    ],
    'empty later ids': [
      piece(0, 'a', 'Read', ''),
      piece(0, '', '', A),
      piece(1, 'b', 'Read', B),
    ],
    interleaved: [
      piece(0, 'a', 'Read', ''),
      piece(1, 'b', 'Read', ''),
      piece(0, _, _, A),
      piece(1, _, _, B),
    ],
    objects: [
      piece(0, 'a', 'Read', { limit: 1 }),
      piece(1, 'b', 'Read', { limit: 2 }),
    ],
  }),
)('calls with %s', async (_name, pieces) => {
  const deltas = pieces.map((call) => ({ tool_calls: [call] }));
  using model = connect([chatStream(deltas), 'ok']);
  const reply = await model.ask();
  expect(brief(reply)).toEqual([
    ['Read', { limit: 1 }],
    ['Read', { limit: 2 }],
  ]);
  await model.ask(after(reply));
});

test('skips empty chunks, and reads progress and usage', async () => {
  const usage = {
    prompt_tokens: 9,
    completion_tokens: 1,
    prompt_cache_hit_tokens: 8,
  };
  const events = [
    { choices: [], prompt_progress: { processed: 4, total: 9 } },
    { choices: [{}] },
    chunk({ content: 'ok' }),
    { choices: [{ finish_reason: 'end', usage }] },
  ];
  using model = connect([sse(events)], { preset: 'llamacpp' });
  expect(await model.ask()).toMatchObject({
    parts: [text('ok')],
    usage: { input: 9, cacheRead: 8 },
  });
  expect(model.requests[0].body.return_progress).toBe(true);
  expect(model.deltas).toContainEqual({ kind: 'waiting', done: 4, total: 9 });
});

test('reasoning details and signatures go back as they came', async () => {
  const detail = (fields) => ({
    reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }],
  });
  const extra_content = { google: { thought_signature: 's' } };
  const deltas = [
    { reasoning: 'a', ...detail({ text: 'a' }) },
    { reasoning: 'b', ...detail({ text: 'b' }) },
    detail({ signature: 'z' }),
    { tool_calls: [piece(0, 'functions.Read:0', 'Read', '')] },
    { tool_calls: [{ extra_content }] },
  ];
  using model = connect([chatStream(deltas), 'ok'], {}, { strict: false });
  await model.ask(after(await model.ask()));
  const [, , assistant, result] = model.requests[1].body.messages;
  expect(assistant).toMatchObject({
    reasoning: 'ab',
    ...detail({ text: 'ab', signature: 'z' }),
    tool_calls: [{ id: 'functions.Read:0', extra_content }],
  });
  expect(result.tool_call_id).toBe('functions.Read:0');
});

test.each([
  ['deepseek', '"reasoning_content":""'],
  ['gemini', 'skip_thought_signature_validator'],
])('%s gets the placeholder that it demands', async (preset, placeholder) => {
  using model = connect([{ calls: [{ name: 'Read' }] }, 'ok'], { preset });
  await model.ask(after(await model.ask()));
  expect(model.requests[1].raw).toContain(placeholder);
});

test.each([
  ['<think>a < b</think>\n\nYes <b>', 'a < b', 'Yes <b>'],
  ['\n<mm:think>a</mm:think>Yes', 'a', 'Yes'],
  ['No opening.\n</think>\n\nYes', 'No opening.\n', 'Yes'],
  [
    'Strip `</think>` and <think>x</think>.',
    '',
    'Strip `</think>` and <think>x</think>.',
  ],
])('%j splits the same in any chunks', async (content, reasoning, answer) => {
  const sizes = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 50 });
  const property = fc.asyncProperty(sizes, async (lengths) => {
    const left = [...content];
    const deltas = lengths.map((n) => ({
      content: left.splice(0, n).join(''),
    }));
    using model = connect([chatStream(deltas), 'ok']);
    const reply = await model.ask();
    expect(reply.parts.map((p) => p.text)).toEqual(
      [reasoning, answer].filter(Boolean),
    );
    expect([model.shown('reasoning'), model.shown('text')]).toEqual([
      reasoning,
      answer,
    ]);
    await model.ask(after(reply));
    expect(model.requests[1].messages[1].text).toBe(content);
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});
