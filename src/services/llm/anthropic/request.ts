import type {
  Base64ImageSource,
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParams,
  MessageParam,
  OutputConfig,
  TextBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import type { ContentPart } from '../../../protocol/message.ts';
import {
  isImage,
  joinText,
  type ReplyPart,
  type WireResult,
  type WireTurn,
} from '../history.ts';
import type { Outgoing } from '../wire.ts';

const MIN_BUDGET = 1024;
const BUDGETS: Record<string, number> = {
  minimal: MIN_BUDGET,
  low: 2048,
  medium: 8192,
};
const HIGH_BUDGET = 16_384;
const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;

export function anthropicBody(outgoing: Outgoing): MessageCreateParams {
  const { endpoint, concessions, request, turns, stream, cap = 0 } = outgoing;
  const { tools } = request;
  const eager = outgoing.quirks.eagerInput && !concessions.noEagerInput;
  const system: TextBlockParam[] = request.system
    ? [{ type: 'text', text: request.system }]
    : [];
  const contents = turns.map(blocksOf);
  if (!concessions.noCacheMarks) {
    // The third mark is where the last request ended, however far back that is.
    for (const blocks of [system, contents.at(-1), contents.at(-3)]) {
      Object.assign(blocks?.at(-1) ?? {}, CACHE_MARK);
    }
  }
  const sampling = { temperature: endpoint.temperature, top_p: endpoint.topP };
  return {
    model: endpoint.model,
    max_tokens: cap,
    system: system.length > 0 ? system : undefined,
    messages: turns.map(
      ({ role }, n): MessageParam => ({ role, content: contents[n] ?? [] }),
    ),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: parameters as Tool.InputSchema,
        eager_input_streaming: (eager && stream) || undefined,
      })),
    }),
    stream,
    ...(thinkingFields(outgoing) ?? sampling),
    // Newer models think unless they are told not to.
    ...(endpoint.reasoningEffort === 'none' && {
      thinking: { type: 'disabled' },
    }),
  };
}

/** Thinking goes with no sampling settings. */
function thinkingFields(
  outgoing: Outgoing,
): Pick<MessageCreateParams, 'thinking' | 'output_config'> | undefined {
  const { endpoint, concessions, turns, cap = 0 } = outgoing;
  const effort = endpoint.reasoningEffort;
  if (!effort || effort === 'none') return undefined;
  // Newer models would send only a signature, and seem to hang.
  const display = concessions.noThinkingSummary ? undefined : 'summarized';
  if (!concessions.thinkingBudget) {
    const level = effort === 'minimal' ? 'low' : effort;
    return {
      thinking: { type: 'adaptive', display },
      output_config: { effort: level as OutputConfig['effort'] },
    };
  }
  const budget = Math.min(BUDGETS[effort] ?? HIGH_BUDGET, cap >> 1);
  if (budget < MIN_BUDGET || !beganWithThinking(turns)) return undefined;
  return { thinking: { type: 'enabled', budget_tokens: budget, display } };
}

/** A budget cannot be switched on halfway through a run of calls. */
function beganWithThinking(turns: WireTurn[]): boolean {
  const prompt = turns.findLastIndex(
    (turn) => turn.role === 'user' && turn.results.length === 0,
  );
  const reply = turns[prompt + 1];
  return !reply || reply.parts[0]?.type === 'reasoning';
}

function blocksOf(turn: WireTurn): ContentBlockParam[] {
  if (turn.role === 'assistant') return turn.parts.flatMap(replyBlock);
  return [...turn.results.map(resultBlock), ...turn.parts.map(contentBlock)];
}

function resultBlock({ id, parts, isError }: WireResult): ContentBlockParam {
  const hasImage = parts.some(isImage);
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: hasImage ? parts.map(contentBlock) : joinText(parts),
    // A result flagged as an error may hold only text.
    is_error: isError && !hasImage ? true : undefined,
  };
}

function contentBlock(part: ContentPart): TextBlockParam | ImageBlockParam {
  if (!isImage(part)) return { type: 'text', text: part.text };
  const media_type = part.mediaType as Base64ImageSource['media_type'];
  return {
    type: 'image',
    source: { type: 'base64', media_type, data: part.data },
  };
}

function replyBlock(part: ReplyPart): ContentBlockParam | [] {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (part.type === 'call') {
    return {
      type: 'tool_use',
      id: part.id,
      name: part.name,
      input: part.input,
    };
  }
  const { signature, data } = part.replay ?? {};
  if (typeof data === 'string') return { type: 'redacted_thinking', data };
  if (typeof signature !== 'string') return [];
  return { type: 'thinking', thinking: part.text, signature };
}
