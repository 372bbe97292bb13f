/**
 * `services/context/` keeps a conversation inside the model's window.
 *
 * The log is never shortened. derive.ts works out what the model is shown of it,
 * and this file counts that, by the server's figures and the estimates of
 * tokens.ts. Past the limit in budget.ts, compact.ts snips old output, then has
 * story.ts retell finished steps, and last has the model summarise.ts them.
 * requests.ts picks the user's words that stay as they are.
 * truncation.ts notices a server that has cut the prompt in silence.
 */
import type { Compaction } from '../../protocol/entry.ts';
import type { Message } from '../../protocol/message.ts';
import type { SessionLog } from '../store/log.ts';
import { deriveContext, startsAfresh } from './derive.ts';
import { estimateMessage } from './tokens.ts';

export interface Reading {
  tokens: number;
  /**
   * `measured`: the server's count, plus an estimate of what has come since.
   * `stale`: a compaction has voided the server's last count.
   */
  basis: 'measured' | 'estimated' | 'stale';
}

const MAX_SCALE = 2;

/** Keeps a log's context and its size up to date, at the cost of what is new. */
export class Meter {
  /** How many of the server's tokens one of the estimate's is. */
  scale = 1;
  private context: Message[] = [];
  private estimate = 0;
  /** The server's last count, and the estimate at that moment. */
  private anchor?: { counted: number; estimate: number };
  private seen: {
    count: number;
    last?: Message;
    compaction?: Compaction;
    model?: string;
  } = { count: 0 };

  constructor(private readonly log: SessionLog) {}

  messages(model: string): Message[] {
    const { messages, compaction } = this.log;
    const { seen } = this;
    const extended =
      seen.model === model &&
      seen.compaction === compaction &&
      messages[seen.count - 1] === seen.last &&
      !messages.slice(seen.count).some(startsAfresh);
    if (!extended) {
      this.context = [];
      this.estimate = 0;
      this.anchor = undefined;
    }
    const added = extended
      ? messages.slice(seen.count)
      : deriveContext(messages, compaction);
    const firstIndex = messages.length - added.length;
    for (const [at, message] of added.entries()) {
      this.add(
        message,
        firstIndex + at >= (compaction?.at ?? 0) ? model : undefined,
      );
    }
    this.seen = {
      count: messages.length,
      last: messages.at(-1),
      compaction,
      model,
    };
    return this.context;
  }

  /** `fixed` is the estimate for the system prompt and the tools. */
  read(model: string, fixed: number): Reading {
    this.messages(model);
    const { anchor } = this;
    const ratio = anchor ? anchor.counted / (fixed + anchor.estimate) : 0;
    // Some servers report next to nothing.
    if (anchor && ratio > 0.25) {
      this.scale = Math.min(MAX_SCALE, Math.max(1, ratio));
      const since = (this.estimate - anchor.estimate) * this.scale;
      return { tokens: Math.round(anchor.counted + since), basis: 'measured' };
    }
    const tokens = Math.round((fixed + this.estimate) * this.scale);
    return {
      tokens,
      basis: this.log.compaction && !anchor ? 'stale' : 'estimated',
    };
  }

  /** Only a count by `model` is of use. */
  private add(message: Message, model: string | undefined): void {
    this.context.push(message);
    this.estimate += estimateMessage(message);
    if (
      message.role !== 'assistant' ||
      !message.usage ||
      message.origin.model !== model
    )
      return;
    this.anchor = {
      counted: message.usage.input + message.usage.output,
      estimate: this.estimate,
    };
  }
}
