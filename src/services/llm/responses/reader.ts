import type {
  Response as ModelResponse,
  ResponseOutputItem,
  ResponseStreamEvent,
  ResponseUsage,
} from 'openai/resources/responses/responses';
import type { Usage } from '../../../protocol/message.ts';
import { argumentText, type Draft, type DraftPart } from '../reply/draft.ts';
import { Refusal, type ReplyReader } from '../wire.ts';

export class ResponsesReader implements ReplyReader {
  private readonly partAt = new Map<number, DraftPart>();
  private readonly closed = new Set<DraftPart>();

  constructor(private readonly draft: Draft) {}

  event(event: ResponseStreamEvent): void {
    switch (event.type) {
      case 'response.output_item.added':
        this.open(event.output_index, event.item);
        break;
      case 'response.output_item.done':
        this.close(event.output_index, event.item);
        break;
      case 'response.output_text.delta':
      case 'response.refusal.delta':
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
      case 'response.function_call_arguments.delta':
        this.draft.append(this.partAt.get(event.output_index), event.delta);
        break;
      case 'response.reasoning_summary_part.added':
        if (event.summary_index === 0) break;
        this.draft.append(this.partAt.get(event.output_index), '\n\n');
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.end(event.response);
    }
  }

  whole(response: ModelResponse): boolean {
    if (!Array.isArray(response.output)) return false;
    this.end(response);
    return true;
  }

  private end(response: ModelResponse): void {
    const { status, error, incomplete_details, output, usage } = response;
    if (status === 'failed' || error) {
      throw new Refusal({ message: 'The reply failed.', ...error });
    }
    if (incomplete_details?.reason === 'content_filter') {
      const message = 'The reply was stopped: content_filter.';
      throw new Refusal({ type: 'invalid_prompt', message });
    }
    // The last event repeats every item; it counts if they were not streamed.
    if (this.closed.size === 0) {
      for (const [index, item] of (output ?? []).entries()) {
        this.close(index, item);
      }
    }
    if (usage) this.draft.usage = toUsage(usage);
    this.draft.ending = status === 'incomplete' ? 'length' : 'end';
  }

  private open(index: number, item: ResponseOutputItem): DraftPart | undefined {
    const part = blankPart(item);
    if (part) this.partAt.set(index, this.draft.open(part));
    return part;
  }

  /** Only the finished item is complete, and fit to be sent back. */
  private close(index: number, item: ResponseOutputItem): void {
    const opened = this.partAt.get(index);
    const isOpen = opened && !this.closed.has(opened);
    const part = isOpen ? opened : this.open(index, item);
    if (!part) return;
    this.closed.add(part);
    if (part.type === 'call' && item.type === 'function_call') {
      part.json = argumentText(item.arguments) || part.json;
      part.cut = item.status === 'incomplete';
      part.replay = { id: item.id };
    } else if (part.type === 'text' && item.type === 'message') {
      if (!part.text) this.draft.append(part, textIn(item.content, ''));
      part.replay = { id: item.id, phase: item.phase ?? undefined };
    } else if (part.type === 'reasoning' && item.type === 'reasoning') {
      const text = textIn(item.content, '') || textIn(item.summary, '\n\n');
      if (!part.text) this.draft.append(part, text);
      // With neither, the item only points at something that was not stored.
      if (item.encrypted_content || item.content?.length)
        part.replay = { item };
    }
  }
}

function blankPart(item: ResponseOutputItem): DraftPart | undefined {
  if (item.type === 'message') return { type: 'text', text: '' };
  if (item.type === 'reasoning') return { type: 'reasoning', text: '' };
  if (item.type !== 'function_call') return undefined;
  return { type: 'call', id: item.call_id ?? '', name: item.name, json: '' };
}

function textIn(
  blocks: { text?: string; refusal?: string }[] | undefined,
  separator: string,
): string {
  return (blocks ?? []).map((b) => b.text ?? b.refusal).join(separator);
}

function toUsage(usage: ResponseUsage): Usage {
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
  };
}
