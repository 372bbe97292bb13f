/** Why the strictest real server would refuse this request, if it would. */
export function historyProblem(request) {
  if (hasLoneSurrogate(request.raw)) return 'The body has a lone surrogate.';
  if (request.messages[0]?.role !== 'user') {
    return 'The first message after the system prompt must be from the user.';
  }
  return (
    turnProblem(request.messages) ??
    callProblem(request.messages) ??
    (request.api === 'anthropic' ? blockProblem(request.body) : undefined)
  );
}

/** `JSON.stringify` escapes a surrogate only when it stands alone. */
function hasLoneSurrogate(json) {
  return json.includes('\\ud') && /(?<!\\)(\\\\)*\\ud[89a-f]/.test(json);
}

function turnProblem(messages) {
  for (const [index, { role, text, calls }] of messages.entries()) {
    if (role === 'system') return 'Only the first message may be a system one.';
    if (role !== 'tool' && role === messages[index - 1]?.role) {
      return `Two ${role} turns in a row.`;
    }
    if (role === 'assistant' && !text.trim() && !calls) {
      return 'An assistant message is empty.';
    }
  }
}

function callProblem(messages) {
  const seen = new Set();
  const open = new Set();
  for (const message of [...messages, { role: 'end' }]) {
    if (message.role === 'tool') {
      if (open.delete(message.callId)) continue;
      return `The result for ${message.callId} answers no call.`;
    }
    if (open.size > 0) return `No result for call ${[...open].join(', ')}.`;
    for (const { id, input } of message.calls ?? []) {
      if (!/^[\w-]{1,40}$/.test(id ?? '')) return `Invalid call id ${id}.`;
      if (seen.has(id)) return `Duplicate call id ${id}.`;
      if (input?.constructor !== Object) {
        return `The arguments of ${id} are not a JSON object.`;
      }
      seen.add(id);
      open.add(id);
    }
  }
}

function blockProblem(body) {
  if (!body.max_tokens) return 'max_tokens is required.';
  for (const block of body.messages.flatMap((message) => message.content)) {
    if (block.type === 'text' && !block.text.trim()) {
      return 'A text block is empty.';
    }
    if (block.type === 'thinking' && !block.signature) {
      return 'A thinking block has no signature.';
    }
  }
}
