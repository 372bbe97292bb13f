import type {
  ContentBlock,
  Message,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages';
import { argumentText, type Draft, type DraftPart } from '../reply/draft.ts';
import { Refusal, type ReplyReader } from '../wire.ts';

export class AnthropicReader implements ReplyReader {
  private readonly partAt = new Map<number, DraftPart>();
  /** The input count leaves out cached tokens, so it is kept apart. */
  private uncached = 0;

  constructor(private readonly draft: Draft) {}

  event(event: RawMessageStreamEvent): void {
    switch (event.type) {
      case 'message_start':
        this.count(event.message.usage);
        break;
      case 'content_block_start':
        this.open(event.index, event.content_block);
        break;
      case 'content_block_delta':
        this.extend(this.partAt.get(event.index), event.delta);
        break;
      case 'message_delta':
        this.count(event.usage);
        if (event.delta.stop_reason) this.end(event.delta.stop_reason);
        break;
      case 'message_stop':
        this.draft.ending ??= 'end';
    }
  }

  whole(message: Message): boolean {
    if (!Array.isArray(message.content)) return false;
    for (const [index, block] of message.content.entries()) {
      this.open(index, block);
    }
    this.count(message.usage);
    this.end(message.stop_reason);
    return true;
  }

  private end(reason: string | null): void {
    if (reason === 'model_context_window_exceeded' || reason === 'refusal') {
      const message = `The reply was stopped: ${reason}.`;
      throw new Refusal({ type: 'invalid_prompt', message });
    }
    this.draft.ending = reason === 'max_tokens' ? 'length' : 'end';
  }

  private open(index: number, block: ContentBlock): void {
    const start = (part: DraftPart, text?: string): void => {
      this.partAt.set(index, this.draft.open(part));
      this.draft.append(part, text);
    };
    if (block.type === 'text') start({ type: 'text', text: '' }, block.text);
    else if (block.type === 'thinking') {
      const { signature, thinking } = block;
      const signed = signature && { replay: { signature } };
      start({ type: 'reasoning', text: '', ...signed }, thinking);
    } else if (block.type === 'redacted_thinking') {
      start({ type: 'reasoning', text: '', replay: { data: block.data } });
    } else if (block.type === 'tool_use') {
      const { id = '', name } = block;
      const json = argumentText(block.input);
      // A streamed call opens with `{}`, which is not its input.
      start({ type: 'call', id, name, json: '' }, json === '{}' ? '' : json);
    }
  }

  private extend(
    part: DraftPart | undefined,
    delta: RawContentBlockDelta,
  ): void {
    if (delta.type === 'text_delta') this.draft.append(part, delta.text);
    else if (delta.type === 'thinking_delta') {
      this.draft.append(part, delta.thinking);
    } else if (delta.type === 'input_json_delta') {
      this.draft.append(part, delta.partial_json);
    } else if (delta.type === 'signature_delta' && part && delta.signature) {
      const signature = `${part.replay?.signature ?? ''}${delta.signature}`;
      part.replay = { signature };
    }
  }

  /** A later count replaces an earlier one, field by field. */
  private count(usage: Partial<MessageDeltaUsage> | undefined): void {
    if (!usage) return;
    const known = this.draft.usage;
    this.uncached = usage.input_tokens || this.uncached;
    const cacheRead = usage.cache_read_input_tokens ?? known?.cacheRead ?? 0;
    const cacheWrite =
      usage.cache_creation_input_tokens ?? known?.cacheWrite ?? 0;
    this.draft.usage = {
      input: this.uncached + cacheRead + cacheWrite,
      output: usage.output_tokens ?? known?.output ?? 0,
      cacheRead,
      cacheWrite,
    };
  }
}
