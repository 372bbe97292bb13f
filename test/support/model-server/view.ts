/** A request in no format's terms: `system`, `tools`, `messages`, `lastResult`. */
export function viewOf(api, body) {
  const all = READERS[api](body);
  const system = all[0]?.role === 'system' ? all[0].text : '';
  const messages = all[0]?.role === 'system' ? all.slice(1) : all;
  return {
    system,
    tools: (body.tools ?? []).map((tool) => (tool.function ?? tool).name),
    messages,
    lastResult: messages.findLast((message) => message.role === 'tool')?.text,
  };
}

const READERS = {
  chat: readChat,
  responses: readResponses,
  anthropic: readAnthropic,
};

function readChat(body) {
  return body.messages.map((message) => {
    const text = textOf(message.content);
    if (message.role === 'tool') {
      return { role: 'tool', text, callId: message.tool_call_id };
    }
    const calls = (message.tool_calls ?? []).map((call) =>
      callOf(call.id, call.function),
    );
    return turn(message.role, text, calls);
  });
}

function readResponses(body) {
  const messages = body.instructions ? [turn('system', body.instructions)] : [];
  for (const item of body.input) {
    if (item.type === 'function_call_output') {
      const text = textOf(item.output);
      messages.push({ role: 'tool', text, callId: item.call_id });
    } else if (item.role && item.role !== 'assistant') {
      messages.push(turn(item.role, textOf(item.content)));
    } else {
      // The items of one reply make one turn.
      if (messages.at(-1)?.role !== 'assistant') {
        messages.push(turn('assistant', ''));
      }
      const reply = messages.at(-1);
      if (item.role) reply.text += textOf(item.content);
      if (item.type === 'function_call') {
        reply.calls = [...(reply.calls ?? []), callOf(item.call_id, item)];
      }
    }
  }
  return messages;
}

function readAnthropic(body) {
  const messages = body.system ? [turn('system', textOf(body.system))] : [];
  for (const { role, content } of body.messages) {
    const blocks = Array.isArray(content) ? content : [];
    let results = 0;
    for (; blocks[results]?.type === 'tool_result'; results++) {
      const { content, tool_use_id } = blocks[results];
      const text = textOf(content);
      messages.push({ role: 'tool', text, callId: tool_use_id });
    }
    if (results > 0 && results === blocks.length) continue;
    const calls = blocks
      .filter((block) => block.type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, input }));
    messages.push(turn(role, textOf(content), calls));
  }
  return messages;
}

function turn(role, text, calls = []) {
  return {
    role: role === 'developer' ? 'system' : role,
    text,
    ...(calls.length > 0 && { calls }),
  };
}

/** `input` is undefined where the arguments are not a string of JSON. */
function callOf(id, { name, arguments: json }) {
  try {
    return { id, name, input: JSON.parse(json) };
  } catch {
    return { id, name, input: undefined };
  }
}

function textOf(content) {
  if (!Array.isArray(content)) return content ?? '';
  return content.flatMap((block) => block.text ?? []).join('\n');
}
