import type {
  ResponseCreateParams,
  ResponseInputContent,
  ResponseInputItem,
} from 'openai/resources/responses/responses';
import type { ReasoningEffort } from 'openai/resources/shared';
import type { ContentPart } from '../../../protocol/message.ts';
import {
  dataUrl,
  isImage,
  joinText,
  type ReplyPart,
  type UserTurn,
} from '../history.ts';
import { toJson } from '../json.ts';
import type { Outgoing } from '../wire.ts';

export function responsesBody(outgoing: Outgoing): ResponseCreateParams {
  const { endpoint, quirks, concessions, request, turns, stream, cap } =
    outgoing;
  const effort = endpoint.reasoningEffort as ReasoningEffort | undefined;
  const summarised = effort !== 'none' && !concessions.noThinkingSummary;
  return {
    model: endpoint.model,
    instructions: request.system || undefined,
    input: turns.flatMap((turn) =>
      turn.role === 'user' ? userItems(turn) : turn.parts.flatMap(replyItem),
    ),
    ...(request.tools.length > 0 && {
      tools: request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      })),
    }),
    stream,
    // The vendor keeps nothing, so reasoning travels with the history.
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: effort
      ? { effort, summary: summarised ? 'auto' : undefined }
      : undefined,
    max_output_tokens: cap,
    temperature: endpoint.temperature,
    top_p: endpoint.topP,
    prompt_cache_key: quirks.cacheKey ? request.cacheKey : undefined,
  };
}

function userItems({ results, parts }: UserTurn): ResponseInputItem[] {
  const items: ResponseInputItem[] = results.map((result) => ({
    type: 'function_call_output',
    call_id: result.id,
    output: contentOf(result.parts),
  }));
  if (parts.length > 0) items.push({ role: 'user', content: contentOf(parts) });
  return items;
}

function contentOf(parts: ContentPart[]): string | ResponseInputContent[] {
  if (!parts.some(isImage)) return joinText(parts);
  return parts.map((part) =>
    isImage(part)
      ? { type: 'input_image', image_url: dataUrl(part), detail: 'auto' }
      : { type: 'input_text', text: part.text },
  );
}

function replyItem(part: ReplyPart): ResponseInputItem | [] {
  const { item, id, phase } = (part.replay ?? {}) as {
    item?: ResponseInputItem;
    id?: string;
    phase?: 'commentary' | 'final_answer';
  };
  if (part.type === 'reasoning') return item ?? [];
  if (part.type === 'call') {
    return {
      type: 'function_call',
      id,
      call_id: part.id,
      name: part.name,
      arguments: toJson(part.input),
    };
  }
  if (!id) return { role: 'assistant', content: part.text, phase };
  return {
    type: 'message',
    id,
    role: 'assistant',
    status: 'completed',
    content: [{ type: 'output_text', text: part.text, annotations: [] }],
    phase,
  };
}
