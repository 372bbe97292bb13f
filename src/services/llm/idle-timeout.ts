import type { Draft } from './reply/draft.ts';

export const DEFAULT_IDLE_SECONDS = 90;
/** A model may be at work unseen: thinking, or writing a call that a gateway holds back. */
const UNSEEN_WORK_FACTOR = 4;
/** Ollama and LM Studio hold a call back until it is whole, and it may be this long. */
const UNSEEN_TOKENS = 4096;
/** After the reply's end, only the count of its tokens is still to come. */
const AFTER_END_MS = 5000;

/** A stream had begun, and then fell silent. */
export class StallError extends Error {
  constructor(readonly seconds: number) {
    super(`Nothing arrived for ${seconds} s.`);
  }
}

/** Aborts its signal when a stream that has begun stops for too long. */
export class IdleTimeout implements Disposable {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private timer?: Timer;
  private lastByteAt = 0;
  private firstTokenAt = 0;
  private lastTokenAt = 0;
  private tokens = 0;

  constructor(
    private readonly draft: Draft,
    private readonly idleMs: number,
  ) {}

  /** Passes the bytes on. Any of them, a keep-alive too, is a sign of life. */
  async *watch(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const bytes of body) {
      this.lastByteAt = performance.now();
      yield bytes;
    }
  }

  /** An event has been read into the draft. The first one starts the watch. */
  sawEvent(): void {
    if (this.draft.hasTokens) {
      this.lastTokenAt = this.lastByteAt;
      if (this.tokens++ === 0) this.firstTokenAt = this.lastByteAt;
    }
    this.timer ??= setInterval(
      () => this.check(),
      Math.min(1000, this.idleMs / 2),
    );
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
  }

  private check(): void {
    const silence = performance.now() - this.lastByteAt;
    if (silence > this.limit())
      this.controller.abort(new StallError(Math.round(silence / 1000)));
  }

  private limit(): number {
    const { draft, idleMs, tokens } = this;
    if (draft.ending) return Math.min(idleMs, AFTER_END_MS);
    if (tokens === 0)
      return draft.isReadingPrompt ? Infinity : idleMs * UNSEEN_WORK_FACTOR;
    // A few tokens say nothing of the model's pace.
    const pace =
      tokens < 5 ? 0 : (this.lastTokenAt - this.firstTokenAt) / (tokens - 1);
    const isInCall = draft.parts.at(-1)?.type === 'call';
    const least = isInCall ? idleMs * UNSEEN_WORK_FACTOR : idleMs;
    return Math.max(least, Math.min(pace * UNSEEN_TOKENS, idleMs * 10));
  }
}
