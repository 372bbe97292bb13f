import type { Delta } from '../protocol/event.ts';
import type { AssistantMessage } from '../protocol/message.ts';

const MIN_COPIES = 5;
/** The longest passage whose repetition is noticed. */
const MAX_PERIOD = 2000;
const PROBE_CHARS = 200;
const LOOK_EVERY_CHARS = 100;

/** Notices a reply that has come to write one passage over and over. */
export class RepetitionWatch {
  private readonly controller = new AbortController();
  /** Aborts when it notices. */
  readonly signal = this.controller.signal;
  private recent = '';
  private unseen = 0;
  /** How much of the reply's end only repeats what stands before it. */
  private surplus = 0;

  /** `tolerated` is how many characters of repetition are let through. */
  constructor(private readonly tolerated: number) {}

  see(delta: Delta): void {
    if (delta.kind === 'restart') this.recent = '';
    if (!('text' in delta) || this.signal.aborted) return;
    this.recent += delta.text;
    // What arrives in large pieces is written already, so a cut saves nothing.
    if (delta.text.length > MAX_PERIOD) return;
    this.unseen += delta.text.length;
    if (this.unseen < LOOK_EVERY_CHARS) return;
    this.unseen = 0;
    this.recent = this.recent.slice(-MAX_PERIOD * MIN_COPIES);
    const period = this.period(delta.kind);
    if (!period) return;
    this.surplus = this.span(period) - period;
    this.controller.abort();
  }

  /** The reply without its repetitions, which the model would only continue. */
  trim(reply: AssistantMessage): AssistantMessage {
    if (!this.signal.aborted) return reply;
    const parts = reply.parts.map((part, at, { length }) =>
      part.type !== 'call' && at === length - 1
        ? { ...part, text: part.text.slice(0, -this.surplus) }
        : part,
    );
    return { ...reply, parts, stop: 'repeat' };
  }

  private period(kind: 'text' | 'reasoning'): number | undefined {
    const { recent } = this;
    const last = recent.length - PROBE_CHARS;
    const before = recent.lastIndexOf(recent.slice(last), last - 1);
    if (last < 1 || before < 0) return undefined;
    const period = last - before;
    const span = this.span(period);
    const repeats =
      span <= recent.length &&
      recent.slice(-span, -period) === recent.slice(period - span);
    // An answer may rightly hold a long run of one number or word.
    const words = new Set(recent.slice(-period).match(/\p{sc=Han}|\p{L}+/gu));
    return repeats && (kind === 'reasoning' || words.size > 2)
      ? period
      : undefined;
  }

  private span(period: number): number {
    return Math.max(this.tolerated, period * MIN_COPIES);
  }
}
