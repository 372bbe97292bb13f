import type { ReasoningPart, TextPart } from '../../../protocol/message.ts';
import { argumentText, type Draft } from '../reply/draft.ts';
import type { ReplyReader } from '../wire.ts';

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: {
      id?: string;
      function?: { name?: string; arguments?: unknown };
    }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  /** In nanoseconds. */
  prompt_eval_duration?: number;
  eval_duration?: number;
}

export class OllamaReader implements ReplyReader {
  private text?: TextPart;
  private reasoning?: ReasoningPart;

  constructor(private readonly draft: Draft) {}

  event({ message = {}, done, ...end }: Chunk): void {
    const { draft } = this;
    if (message.thinking) {
      // The field is the one that /v1 uses, should the session go on there.
      const replay = { field: 'reasoning' };
      this.reasoning ??= draft.open({ type: 'reasoning', text: '', replay });
      draft.append(this.reasoning, message.thinking);
    }
    if (message.content) {
      this.text ??= draft.open({ type: 'text', text: '' });
      draft.append(this.text, message.content);
    }
    for (const { id = '', function: call } of message.tool_calls ?? []) {
      const name = call?.name ?? '';
      const part = draft.open({ type: 'call', id, name, json: '' });
      draft.append(part, argumentText(call?.arguments));
    }
    if (!done) return;
    const { prompt_eval_count: input = 0, eval_count: output = 0 } = end;
    draft.usage = { input, output, cacheRead: 0, cacheWrite: 0 };
    draft.timing = {
      readTokens: input,
      readMs: (end.prompt_eval_duration ?? 0) / 1e6,
      writtenTokens: output,
      writtenMs: (end.eval_duration ?? 0) / 1e6,
    };
    draft.ending = end.done_reason === 'length' ? 'length' : 'end';
  }

  whole(body: Chunk): boolean {
    if (!body.message) return false;
    this.event(body);
    return true;
  }
}
