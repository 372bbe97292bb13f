import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
} from 'openai/resources/chat/completions';
import type {
  ContentPart,
  JsonObject,
  ToolCall,
} from '../../../protocol/message.ts';
import {
  type AssistantTurn,
  dataUrl,
  isImage,
  joinText,
  type UserTurn,
} from '../history.ts';
import { toJson } from '../json.ts';
import type { Quirks } from '../presets.ts';
import { MADE_UP_RESULTS } from '../text-tools.ts';
import type { Outgoing } from '../wire.ts';

/** What Gemini documents for a call that another model made. */
const NO_SIGNATURE = {
  google: { thought_signature: 'skip_thought_signature_validator' },
};

export function chatBody(outgoing: Outgoing): ChatCompletionCreateParams {
  const { endpoint, quirks, concessions, request, stream, cap } = outgoing;
  const capField = concessions.newCapField
    ? 'max_completion_tokens'
    : (quirks.capField ?? 'max_tokens');
  return {
    model: endpoint.model,
    messages: messagesOf(outgoing),
    ...(request.tools.length > 0 && {
      tools: request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
    }),
    stream,
    ...(stream && {
      stream_options: { include_usage: true },
      ...quirks.streamFields,
    }),
    [capField]: cap,
    stop: outgoing.toolsAsText ? MADE_UP_RESULTS : undefined,
    temperature: endpoint.temperature,
    top_p: endpoint.topP,
    prompt_cache_key: quirks.cacheKey ? request.cacheKey : undefined,
    ...effortFields(outgoing),
  };
}

function effortFields({ endpoint, quirks }: Outgoing): JsonObject {
  const effort = endpoint.reasoningEffort;
  if (!effort) return {};
  const on = effort !== 'none';
  const level = on ? { reasoning_effort: effort } : {};
  const thinking = { type: on ? 'enabled' : 'disabled' };
  switch (quirks.effortStyle) {
    case 'thinking':
      if (on && quirks.switchOnly)
        return quirks.switchOnly.test(endpoint.model) ? { thinking } : level;
      return {
        thinking: { ...thinking, ...(on && quirks.thinking) },
        ...level,
      };
    case 'enable_thinking':
      return { enable_thinking: on, ...level };
    case 'reasoning':
      return { reasoning: { effort } };
    case 'template':
      // Qwen's templates read the first switch; DeepSeek's and Granite's the second.
      return {
        chat_template_kwargs: {
          enable_thinking: on,
          thinking: on,
          reasoning_effort: effort,
        },
      };
    default:
      return { reasoning_effort: effort };
  }
}

function messagesOf(outgoing: Outgoing): ChatCompletionMessageParam[] {
  const { endpoint, quirks, concessions, request, turns } = outgoing;
  const messages = turns.flatMap((turn) =>
    turn.role === 'user' ? userMessages(turn) : assistantMessage(turn, quirks),
  );
  if (request.system) {
    messages.unshift({ role: 'system', content: request.system });
  }
  if (!concessions.noCacheMarks && quirks.cacheMarks?.test(endpoint.model)) {
    markForCache(messages[0]);
    markForCache(messages.at(-1));
  }
  return messages;
}

function markForCache(message: { content?: unknown } | undefined): void {
  if (typeof message?.content === 'string')
    message.content = [{ type: 'text', text: message.content }];
  if (!Array.isArray(message?.content)) return;
  const text = message.content.findLast(({ type }) => type === 'text');
  if (text) text.cache_control = { type: 'ephemeral' };
}

/** A tool message holds only text, so its images follow as the user's. */
function userMessages(turn: UserTurn): ChatCompletionMessageParam[] {
  const messages: ChatCompletionMessageParam[] = [];
  const parts: ContentPart[] = [];
  for (const result of turn.results) {
    const content = joinText(result.parts) || '(see the image below)';
    messages.push({ role: 'tool', tool_call_id: result.id, content });
    const images = result.parts.filter(isImage);
    if (images.length === 0) continue;
    parts.push({ type: 'text', text: `From call ${result.id}:` }, ...images);
  }
  parts.push(...turn.parts);
  if (parts.length === 0) return messages;
  const content = parts.some(isImage) ? parts.map(toContent) : joinText(parts);
  return [...messages, { role: 'user', content }];
}

function toContent(part: ContentPart): ChatCompletionContentPart {
  return isImage(part)
    ? { type: 'image_url', image_url: { url: dataUrl(part) } }
    : { type: 'text', text: part.text };
}

function assistantMessage(
  { parts }: AssistantTurn,
  quirks: Quirks,
): ChatCompletionMessageParam {
  const fields: JsonObject = {};
  if (quirks.needsReasoning) fields.reasoning_content = '';
  let tagged = '';
  for (const part of parts) {
    if (part.type !== 'reasoning' || !part.replay) continue;
    // Reasoning goes back the way it came: in a field, or between tags.
    const { field, before, after, ...opaque } = part.replay;
    if (typeof field === 'string') fields[field] = part.text;
    if (typeof after === 'string') tagged += `${before}${part.text}${after}`;
    Object.assign(fields, opaque);
  }
  const calls = parts
    .filter((part) => part.type === 'call')
    .map((call, n) => toToolCall(call, n === 0 && !!quirks.needsSignature));
  return {
    role: 'assistant',
    content: tagged + joinText(parts),
    ...fields,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function toToolCall(
  { id, name, input, replay }: ToolCall,
  needsSignature: boolean,
): ChatCompletionMessageToolCall & { extra_content: unknown } {
  return {
    id,
    type: 'function',
    function: { name, arguments: toJson(input) },
    extra_content:
      replay?.extra_content ?? (needsSignature ? NO_SIGNATURE : undefined),
  };
}
