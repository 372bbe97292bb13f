import type { Delta } from '../../../protocol/event.ts';
import { THINK_TAGS } from './thinking.ts';

/** How a call written as text may begin. */
const CALL_MARKS = [
  '<tool_call>',
  '<function=',
  '<function_calls>',
  '<invoke ',
  '<minimax:tool_call>',
  '<｜',
  '<|python_tag|>',
  '<|tool_call',
  '<|channel|>',
  '<|start|>',
  '<tool_response>',
  '[TOOL_CALLS]',
  '{"name"',
  '{ "name"',
  '{\n  "name"',
];

/**
 * Shows text as it arrives: `<think>` as reasoning, and nothing from the first
 * sign of a call onward. It only guesses. The message is made from the whole
 * text, and `settle` then puts the screen right.
 */
export class TextFeed {
  private state: 'start' | 'thinking' | 'gap' | 'answer' | 'held' = 'start';
  private closingTag = '';
  private pending = '';
  private shown = '';

  constructor(
    private readonly emit: (delta: Delta) => void,
    private readonly holdsCalls: boolean,
  ) {}

  push(piece: string): void {
    if (this.state === 'held') return;
    this.pending += piece;
    if (this.state === 'start') this.readStart();
    if (this.state === 'thinking') this.readThinking();
    if (this.state === 'gap') this.skipGap();
    if (this.state === 'answer') this.readAnswer();
  }

  /** Shows the rest of `answer`, or starts over if a guess was wrong. */
  settle(reasoning: string, answer: string): void {
    if (this.state === 'thinking') this.show('reasoning', this.pending);
    if (answer.startsWith(this.shown)) {
      this.show('text', answer.slice(this.shown.length));
    } else if (answer.trim() !== this.shown.trim()) {
      this.emit({ kind: 'restart' });
      this.show('reasoning', reasoning);
      this.show('text', answer);
    }
  }

  private readStart(): void {
    const start = this.pending.trimStart();
    const tag = THINK_TAGS.find((opening) => start.startsWith(opening));
    if (tag) {
      this.pending = start.slice(tag.length);
      this.closingTag = tag.replace('<', '</');
      this.state = 'thinking';
    } else if (!THINK_TAGS.some((opening) => opening.startsWith(start))) {
      this.state = 'answer';
    }
  }

  private readThinking(): void {
    if (!this.showUpTo('reasoning', [this.closingTag])) return;
    this.pending = this.pending.slice(this.closingTag.length);
    this.state = 'gap';
  }

  private skipGap(): void {
    this.pending = this.pending.trimStart();
    if (this.pending) this.state = 'answer';
  }

  private readAnswer(): void {
    const marks = this.holdsCalls ? CALL_MARKS : [];
    if (this.showUpTo('text', marks)) this.state = 'held';
  }

  /** Stops at a mark, or at what may become one. True if the mark is whole. */
  private showUpTo(kind: 'text' | 'reasoning', marks: string[]): boolean {
    const text = this.pending;
    const end = Math.min(text.length, ...marks.map((m) => startOf(m, text)));
    this.show(kind, text.slice(0, end));
    this.pending = text.slice(end);
    return marks.some((mark) => this.pending.startsWith(mark));
  }

  private show(kind: 'text' | 'reasoning', text: string): void {
    if (kind === 'text') this.shown += text;
    if (text) this.emit({ kind, text });
  }
}

/** Where `mark` begins, whole or cut short by the end; else `text.length`. */
function startOf(mark: string, text: string): number {
  const whole = text.indexOf(mark);
  if (whole >= 0) return whole;
  let at = Math.max(0, text.length - mark.length + 1);
  while (!mark.startsWith(text.slice(at))) at++;
  return at;
}
