import { describe, expect, test } from 'bun:test';
import {
  brief,
  callsOf,
  chatStream,
  connect,
  refusal,
  TOOLS,
  text,
} from './harness.ts';

const INPUT = { file_path: '12', limit: 3 };
const ARGS = JSON.stringify(INPUT);
const CALL = `{"name": "Read", "arguments": ${ARGS}}`;
const QWEN =
  '<function=Read>\n<parameter=file_path>\n12\n</parameter>\n<parameter=limit>\n3\n</parameter>\n</function>';
const dsml = (gap, outer) =>
  `<D${outer}><Dinvoke name="Read"><Dparameter name="file_path" string="true">12</Dparameter><Dparameter name="limit" string="false">3</Dparameter></Dinvoke></D${outer}>`.replaceAll(
    'D',
    `｜DSML｜${gap}`,
  );

describe.each(
  Object.entries({
    Hermes: `<tool_call>\n${CALL}\n</tool_call>`,
    'Hermes, flat': `<tool_call>\n{"name": "Read", ${ARGS.slice(1)}\n</tool_call>`,
    'Hermes, unopened': `${CALL}\n</tool_call>`,
    Qwen: `<tool_call>\n${QWEN}\n</tool_call>`,
    'Qwen, unopened': `${QWEN}\n</tool_call>`,
    GLM: '<tool_call>Read\n<arg_key>file_path</arg_key><arg_value>12</arg_value><arg_key>limit</arg_key>\n<arg_value>3</arg_value></tool_call>',
    MiniMax:
      '<minimax:tool_call><invoke name="Read"><parameter name="file_path">12</parameter><parameter name="limit">3</parameter></invoke></minimax:tool_call>',
    Mistral: `[TOOL_CALLS] [${CALL}]`,
    'newer Mistral': `[TOOL_CALLS]Read[ARGS]${ARGS}`,
    Llama: `<|python_tag|>{"name": "Read", "parameters": ${ARGS}};`,
    'DeepSeek V3.1': `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>Read<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
    'gpt-oss': `<|channel|>commentary to=Read <|constrain|>json<|message|>${ARGS}<|call|>`,
    'Gemma 4':
      '<|tool_call>call:Read{file_path:<|"|>12<|"|>,limit:3}<tool_call|>',
    'Kimi K2': `<|tool_calls_section_begin|><|tool_call_begin|>Read:0<|tool_call_argument_begin|>${ARGS}<|tool_call_end|><|tool_calls_section_end|>`,
    'DeepSeek V4': dsml('', 'tool_calls'),
    'DeepSeek V4.1': dsml(' ', 'calls'),
    'DeepSeek V4, JSON': `<｜DSML｜invoke name="Read">${ARGS}</｜DSML｜invoke>`,
  }),
)('%s', (_name, markup) => {
  test('is recovered, and never shown', async () => {
    const letters = [...`Looking.\n${markup}\n${markup}`];
    using model = connect([
      chatStream(letters.map((content) => ({ content }))),
    ]);
    const reply = await model.ask();
    expect(brief(reply)).toEqual([
      ['Read', INPUT],
      ['Read', INPUT],
    ]);
    expect(reply.parts[0]).toEqual(text('Looking.'));
    expect(model.deltas.map((d) => d.text ?? '').join('')).toBe('Looking.\n');
  });

  test('is a call even of an unknown tool', async () => {
    using model = connect([markup.replace('Read', 'Nope')]);
    expect((await model.ask()).parts).toMatchObject([{ name: 'Nope' }]);
  });

  test('stays text in a fence', async () => {
    const texts = [`\`\`\`xml\n${markup}\n\`\`\``, `~~~\n${markup}`];
    using model = connect(texts);
    for (const content of texts) {
      model.deltas.length = 0;
      expect((await model.ask()).parts).toEqual([text(content)]);
      expect(model.shown('text')).toBe(content);
    }
  });

  test('never runs in part', async () => {
    using model = connect((_request, n) => markup.slice(0, n));
    let faults = 0;
    for (const _ of markup) {
      for (const call of callsOf(await model.ask())) {
        expect(call.input).toEqual(call.fault ? {} : INPUT);
        if (call.fault) faults++;
      }
    }
    expect(faults).toBeGreaterThan(0);
  });
});

test('a raw value keeps fences, tags and inner line ends', async () => {
  const content = `\n\`\`\`\n</parameter> ${CALL}\n`;
  using model = connect([
    `<function=Write><parameter=content>\n${content}\n</parameter></function>${CALL}`,
  ]);
  expect(brief(await model.ask())).toEqual([
    ['Write', { content }],
    ['Read', INPUT],
  ]);
});

test.each([
  `Write \`${CALL}\` to call it.`,
  '{"name": "Read", "description": "x", "parameters": {}}',
  '{"name": "Read"}',
  'The tag <function=Read> opens a call.',
  'Qwen wraps calls in <tool_call>\nand then JSON.',
])('%s is no call', async (content) => {
  using model = connect([content]);
  expect((await model.ask()).parts).toEqual([text(content)]);
});

test('reasoning holds a call only when nothing else was said', async () => {
  using model = connect([
    { reasoning: QWEN },
    { reasoning: QWEN, text: 'No.' },
  ]);
  expect(brief(await model.ask())).toEqual([['Read', INPUT]]);
  expect(brief(await model.ask())).toEqual([]);
});

test('an undeclared tool can be called, but none where no tool is offered', async () => {
  using model = connect(() => CALL);
  const hidden = { tools: [TOOLS[1]], findTool: () => TOOLS[0] };
  expect(brief(await model.ask(undefined, hidden))).toHaveLength(1);
  expect(brief(await model.ask(undefined, { tools: [] }))).toEqual([]);
});

test.each([
  `<tool_response>\nport=80\n</tool_response>\nIt is 80.\n<tool_call>${CALL}</tool_call>`,
  'It is 80.\n</tool_response>',
])('a made-up result ends the reply: %j', async (madeUp) => {
  using model = connect(
    [`Looking.\n<tool_call>${CALL}</tool_call>\n${madeUp}`],
    { toolCalls: 'text' },
  );
  const reply = await model.ask();
  expect(reply.parts).toMatchObject([text('Looking.'), { input: INPUT }]);
  expect(model.shown('text').trim()).toBe('Looking.');
  expect(model.requests[0].body.stop).toContain('</tool_call>\n<tool_response');
});

test('a server that refuses the stop text gets none', async () => {
  using model = connect(
    [refusal(400, "Unsupported parameter: 'stop'"), `<tool_call>\n${CALL}\n`],
    { toolCalls: 'text' },
  );
  expect(brief(await model.ask())).toEqual([['Read', INPUT]]);
  expect(model.requests[1].body.stop).toBeUndefined();
});

test('with tools as text, a tagged call of an unknown tool is a call', async () => {
  const unknown = CALL.replace('Read', 'Find');
  using model = connect([`<tool_call>\n${unknown}\n</tool_call>`, unknown], {
    toolCalls: 'text',
  });
  expect(brief(await model.ask())).toEqual([['Find', INPUT]]);
  expect((await model.ask()).parts).toEqual([text(unknown)]);
});
