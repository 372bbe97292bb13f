import { addUsage, type Message, type Usage } from '../protocol/message.ts';
import { budgetFor } from '../services/context/budget.ts';
import { Meter, type Reading } from '../services/context/meter.ts';
import { estimateMessages, estimateText } from '../services/context/tokens.ts';
import type { Model } from '../services/llm/model.ts';
import { collectNotes } from './extension.ts';
import type { Session } from './session.ts';
import type { PromptSection } from './system-prompt.ts';

export const RAISE_WINDOW =
  'Give the model a larger window (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size), or set "contextWindow" if it has one.';

/** A request this small fits any window, so the server need not be asked. */
const ALWAYS_FITS = 1600;

export interface Share {
  name: string;
  tokens: number;
}

/** Work that can be stopped, and whose cost is counted. */
export interface ModelWork {
  signal: AbortSignal;
  result: { usage: Usage };
}

/** Keeps a session's requests inside the model's window. */
export class ContextKeeper {
  private readonly meter: Meter;
  /** The system prompt's sections and the tools, once they are known. */
  private fixed: Share[] = [];
  private fixedFor?: PromptSection[];
  private asked?: { model: Model; warm: boolean };

  constructor(private readonly session: Session) {
    this.meter = new Meter(session.log);
  }

  /** What the model is shown. */
  messages(): readonly Message[] {
    return this.meter.messages(this.session.model.name);
  }

  read(): Reading {
    return this.meter.read(this.session.model.name, this.fixedTokens());
  }

  /** What is in every request. */
  async fixedShares(): Promise<Share[]> {
    const { session } = this;
    const sections = await session.promptSections();
    if (this.fixedFor !== sections) {
      this.fixedFor = sections;
      const tools = {
        name: 'tools',
        text: JSON.stringify(session.tools.declared()),
      };
      this.fixed = [...sections, tools].map(({ name, text }) => ({
        name,
        tokens: estimateText(text),
      }));
    }
    return this.fixed;
  }

  /**
   * Asks the server for its window. Some know it only once the model is
   * loaded, so they are asked once more when it is `warm`.
   */
  async learnWindow(signal: AbortSignal, { warm = false } = {}): Promise<void> {
    const { model } = this.session;
    const repeated = this.asked?.model === model && (this.asked.warm || !warm);
    if (model.windowSource !== 'default' || repeated) return;
    this.asked = { model, warm };
    const window = await model.askWindow?.(signal);
    if (window)
      Object.assign(model, { contextWindow: window, windowSource: 'server' });
  }

  /** Compacts if the next request is near the limit. Throws if it cannot fit. */
  async fit(work: ModelWork): Promise<void> {
    await this.fixedShares();
    if (this.read().tokens > ALWAYS_FITS) await this.learnWindow(work.signal);
    const { limit, ceiling } = this.budget();
    if (this.read().tokens <= limit) return;
    if (this.unavoidableTokens() > ceiling) throw this.tooBig();
    await this.compact(work);
    if (this.fixedTokens() + estimateMessages(this.messages()) > ceiling)
      throw this.tooBig();
  }

  /** The server has shown that the last request was too long for it. */
  async shrinkTo(stated: number | undefined, work: ModelWork): Promise<void> {
    const { model } = this.session;
    const tooMany = Math.min(model.contextWindow, this.read().tokens);
    const fallback = Math.max(
      Math.round(tooMany * 0.9),
      Math.min(model.contextWindow, 4096),
    );
    Object.assign(model, {
      contextWindow: stated ?? fallback,
      windowSource: 'correction',
    });
    if (
      this.unavoidableTokens() > this.budget().ceiling ||
      !(await this.compact(work))
    ) {
      throw this.tooBig();
    }
  }

  /** Resolves to whether the context got smaller. `focus` marks the user's own call. */
  async compact(
    { signal, result }: ModelWork,
    focus?: string,
  ): Promise<boolean> {
    const { session } = this;
    const { log, model } = session;
    await this.fixedShares();
    const before = this.read().tokens;
    const pinned = await collectNotes(session.setup.extensions, (extension) =>
      extension.beforeCompaction?.(
        session,
        focus === undefined ? 'auto' : 'manual',
      ),
    );
    const { compact } = await import('../services/context/compact.ts');
    const { method, compaction, tokens } = await compact({
      messages: log.messages,
      current: log.compaction,
      room: this.budget().room / this.meter.scale,
      pinned: pinned.map(({ text }) => text),
      thorough: focus !== undefined,
      summariser: {
        window: model.contextWindow / this.meter.scale,
        focus,
        async ask(request) {
          session.emit({ type: 'delta', delta: { kind: 'waiting' } });
          const reply = await model.provider.complete({ ...request, signal });
          if (reply.usage) result.usage = addUsage(result.usage, reply.usage);
          signal.throwIfAborted();
          return reply;
        },
      },
    });
    if (tokens >= estimateMessages(this.messages())) return false;
    log.append({ type: 'compaction', ...compaction });
    // A good moment: much has just been let go, and the heap would only grow.
    Bun.gc(true);
    session.notify(
      'info',
      `Context compacted (${method}): from ${before} to about ${this.read().tokens} tokens.`,
    );
    return true;
  }

  private budget(): ReturnType<typeof budgetFor> {
    return budgetFor(
      this.session.model.contextWindow,
      this.fixedTokens() * this.meter.scale,
    );
  }

  private fixedTokens(): number {
    return this.fixed.reduce((sum, { tokens }) => sum + tokens, 0);
  }

  /** What no compaction may touch. */
  private unavoidable(): Share[] {
    const request = this.session.log.messages.findLast(
      ({ role, parts }) =>
        role === 'user' && parts.some((part) => !('note' in part)),
    );
    return [
      ...this.fixed,
      {
        name: 'your message',
        tokens: estimateMessages(request ? [request] : []),
      },
    ];
  }

  private unavoidableTokens(): number {
    return this.unavoidable().reduce((sum, { tokens }) => sum + tokens, 0);
  }

  private tooBig(): Error {
    const largest = this.unavoidable()
      .toSorted((a, b) => b.tokens - a.tokens)
      .slice(0, 3)
      .map(({ name, tokens }) => `${name}, about ${tokens} tokens`);
    return new Error(
      `The request does not fit the context window of ${this.session.model.contextWindow} tokens, and cannot be made smaller. The largest parts: ${largest.join('; ')}. ${RAISE_WINDOW}`,
    );
  }
}
