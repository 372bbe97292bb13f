import type { ContentPart } from '../../../protocol/message.ts';
import {
  type AssistantTurn,
  isImage,
  joinText,
  type WireTurn,
} from '../history.ts';
import { MADE_UP_RESULTS } from '../text-tools.ts';
import type { Outgoing } from '../wire.ts';

/** Ollama knows only low, medium, high and max. */
const LEVELS: Readonly<Record<string, string | false>> = {
  none: false,
  minimal: 'low',
  xhigh: 'high',
};

/** What is left out here keeps the model's own value, which /v1 would override. */
export function ollamaBody(outgoing: Outgoing): object {
  const { endpoint, request, turns, stream, cap } = outgoing;
  const effort = endpoint.reasoningEffort;
  const { tools } = request;
  return {
    model: endpoint.model,
    messages: [
      ...(request.system ? [{ role: 'system', content: request.system }] : []),
      ...messagesOf(turns),
    ],
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
    }),
    stream,
    think: effort && (LEVELS[effort] ?? effort),
    // By default, what does not fit is dropped in silence.
    truncate: false,
    shift: false,
    options: {
      num_ctx: request.ollama?.window,
      num_predict: cap,
      temperature: endpoint.temperature,
      top_p: endpoint.topP,
      stop: outgoing.toolsAsText
        ? [...(request.ollama?.stops ?? []), ...MADE_UP_RESULTS]
        : undefined,
    },
  };
}

function messagesOf(turns: readonly WireTurn[]): object[] {
  const toolNames = new Map<string, string>();
  return turns.flatMap((turn) => {
    if (turn.role === 'assistant') {
      for (const part of turn.parts)
        if (part.type === 'call') toolNames.set(part.id, part.name);
      return assistantMessage(turn);
    }
    const results = turn.results.map(({ id, parts }) => ({
      role: 'tool',
      tool_call_id: id,
      tool_name: toolNames.get(id),
      ...contentOf(parts),
    }));
    if (turn.parts.length === 0) return results;
    return [...results, { role: 'user', ...contentOf(turn.parts) }];
  });
}

function contentOf(parts: ContentPart[]): object {
  const images = parts.filter(isImage).map(({ data }) => data);
  return { content: joinText(parts), ...(images.length > 0 && { images }) };
}

function assistantMessage({ parts }: AssistantTurn): object {
  const calls = parts.filter((part) => part.type === 'call');
  const reasoning = parts.find((part) => part.type === 'reasoning');
  // Reasoning goes back the way it came: in its field, or between tags.
  const { field, before, after } = reasoning?.replay ?? {};
  const tagged = after ? `${before}${reasoning?.text}${after}` : '';
  return {
    role: 'assistant',
    content: tagged + joinText(parts),
    thinking: field ? reasoning?.text : undefined,
    ...(calls.length > 0 && {
      tool_calls: calls.map(({ id, name, input }) => ({
        id,
        function: { name, arguments: input },
      })),
    }),
  };
}
