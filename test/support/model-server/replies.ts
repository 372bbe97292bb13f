/** A step of the script, in the format and mode that `request` asked for. */
export function renderReply(step, request, index) {
  const reply = fillIn(step, request, index);
  const { whole, events } = FORMATS[request.api];
  if (!request.body.stream) return Response.json(whole(reply));
  return sse(events(reply));
}

/** The text of an event stream. Events with a `type` are named after it. */
export function sseText(events) {
  return events
    .map((event) => {
      const name = event.type ? `event: ${event.type}\n` : '';
      const data = typeof event === 'string' ? event : JSON.stringify(event);
      return `${name}data: ${data}\n\n`;
    })
    .join('');
}

export function sse(events) {
  const headers = { 'content-type': 'text/event-stream' };
  return new Response(sseText(events), { headers });
}

const FORMATS = {
  chat: { whole: chatWhole, events: chatEvents },
  responses: { whole: responsesWhole, events: responsesEvents },
  anthropic: { whole: anthropicWhole, events: anthropicEvents },
};

function fillIn(step, request, index) {
  const calls = (step.calls ?? []).map(({ id, name, input = {} }, n) => ({
    id: id ?? `call_${request.messages.length}_${index}_${n}`,
    name,
    input,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const usage = {
    input: Math.ceil(request.bytes / 4),
    output: Math.ceil(JSON.stringify(step).length / 4),
    ...step.usage,
  };
  return { ...step, calls, usage, index };
}

/** Two pieces, so that a client must join them. */
function halves(text = '') {
  const middle = text.length >> 1;
  return [text.slice(0, middle), text.slice(middle)].filter(Boolean);
}

function chatWhole({ text, reasoning, calls, usage, finish }) {
  const message = {
    role: 'assistant',
    content: text ?? null,
    reasoning_content: reasoning,
    tool_calls: calls.length
      ? calls.map(({ id, name, json }) => ({
          id,
          type: 'function',
          function: { name, arguments: json },
        }))
      : undefined,
  };
  const finish_reason = finish ?? (calls.length ? 'tool_calls' : 'stop');
  return {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 0,
    model: 'scripted',
    choices: [{ index: 0, message, finish_reason }],
    usage: {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  };
}

function chatEvents(reply) {
  const { choices, usage, ...head } = chatWhole(reply);
  head.object = 'chat.completion.chunk';
  const chunk = (delta, finish_reason = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const callChunks = reply.calls.flatMap(({ id, name, json }, index) =>
    [
      { id, type: 'function', function: { name, arguments: '' } },
      ...halves(json).map((piece) => ({ function: { arguments: piece } })),
    ].map((piece) => chunk({ tool_calls: [{ index, ...piece }] })),
  );
  return [
    chunk({ role: 'assistant' }),
    ...halves(reply.reasoning).map((r) => chunk({ reasoning_content: r })),
    ...halves(reply.text).map((content) => chunk({ content })),
    ...callChunks,
    chunk({}, choices[0].finish_reason),
    { ...head, choices: [], usage },
    '[DONE]',
  ];
}

function responsesWhole({ text, reasoning, calls, usage, finish, index }) {
  const output = [
    reasoning && {
      type: 'reasoning',
      id: `rs_${index}`,
      summary: [{ type: 'summary_text', text: reasoning }],
      encrypted_content: `sealed-${index}`,
    },
    text && {
      type: 'message',
      id: `msg_${index}`,
      role: 'assistant',
      content: [{ type: 'output_text', text, annotations: [] }],
    },
    ...calls.map(({ id, name, json }) => ({
      type: 'function_call',
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: json,
    })),
  ].filter(Boolean);
  const cut = finish === 'length';
  return {
    id: `resp_${index}`,
    object: 'response',
    status: cut ? 'incomplete' : 'completed',
    incomplete_details: cut ? { reason: 'max_output_tokens' } : null,
    output,
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  };
}

const RESPONSES_ITEMS = {
  reasoning: (item) => [
    { summary: [], encrypted_content: null },
    'reasoning_summary_text',
    item.summary[0].text,
  ],
  message: (item) => [{ content: [] }, 'output_text', item.content[0].text],
  function_call: (item) => [
    { arguments: '' },
    'function_call_arguments',
    item.arguments,
  ],
};

function responsesEvents(reply) {
  const response = responsesWhole(reply);
  const items = response.output.flatMap((item, output_index) => {
    const [blank, kind, text] = RESPONSES_ITEMS[item.type](item);
    const event = (type, fields) => ({
      type: `response.${type}`,
      output_index,
      ...fields,
    });
    return [
      event('output_item.added', { item: { ...item, ...blank } }),
      ...halves(text).map((delta) =>
        event(`${kind}.delta`, { item_id: item.id, delta }),
      ),
      event('output_item.done', { item }),
    ];
  });
  return [
    { type: 'response.created', response: { id: response.id, output: [] } },
    ...items,
    { type: `response.${response.status}`, response },
  ];
}

function anthropicWhole({ text, reasoning, calls, usage, finish, index }) {
  const content = [
    reasoning && {
      type: 'thinking',
      thinking: reasoning,
      signature: `signed-${index}`,
    },
    text && { type: 'text', text },
    ...calls.map(({ id, name, input }) => ({
      type: 'tool_use',
      id,
      name,
      input,
    })),
  ].filter(Boolean);
  const reason = { length: 'max_tokens', stop: 'end_turn' }[finish] ?? finish;
  return {
    id: `msg_${index}`,
    type: 'message',
    role: 'assistant',
    model: 'scripted',
    content,
    stop_reason: reason ?? (calls.length ? 'tool_use' : 'end_turn'),
    usage: { input_tokens: usage.input, output_tokens: usage.output },
  };
}

const ANTHROPIC_BLOCKS = {
  thinking: ({ thinking, signature }) => [
    { thinking: '', signature: '' },
    ...halves(thinking).map((t) => ({ type: 'thinking_delta', thinking: t })),
    { type: 'signature_delta', signature },
  ],
  text: (block) => [
    { text: '' },
    ...halves(block.text).map((text) => ({ type: 'text_delta', text })),
  ],
  tool_use: ({ input }) => [
    { input: {} },
    ...halves(typeof input === 'string' ? input : JSON.stringify(input)).map(
      (partial_json) => ({ type: 'input_json_delta', partial_json }),
    ),
  ],
};

function anthropicEvents(reply) {
  const { content, stop_reason, usage, ...head } = anthropicWhole(reply);
  const blocks = content.flatMap((block, index) => {
    const [blank, ...deltas] = ANTHROPIC_BLOCKS[block.type](block);
    const content_block = { ...block, ...blank };
    return [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const message = {
    ...head,
    content: [],
    usage: { ...usage, output_tokens: 0 },
  };
  return [
    { type: 'message_start', message },
    ...blocks,
    {
      type: 'message_delta',
      delta: { stop_reason },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ];
}
