import { describeDelta } from '../../protocol/activity.ts';
import type { Delta, SessionEvent } from '../../protocol/event.ts';
import { estimateText } from '../../services/context/tokens.ts';
import type { Look } from './look.ts';
import { oneLine } from './text.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const TICK_MS = 120;
/** A shorter stream says nothing about speed. */
const MIN_TIMED_MS = 300;

/** What the turn is doing, for how long, and how fast the model writes. */
export class Activity {
  /** Tokens a second, of the reply under way or else the last one. */
  speed?: number;
  private doing = '';
  private since = 0;
  private ticker?: Timer;
  private reply?: { since: number; tokens: number };

  constructor(
    private readonly look: Look,
    private readonly onTick: () => void,
  ) {}

  apply(event: SessionEvent): void {
    if (event.type === 'turn_start') {
      this.since = performance.now();
      this.doing = 'Working';
      this.start();
    } else if (event.type === 'delta') {
      this.doing = oneLine(describeDelta(event.delta));
      this.count(event.delta);
    } else if (event.type === 'message') {
      const { message } = event;
      if (message.role === 'assistant' && message.usage)
        this.time(message.usage.output);
      this.reply = undefined;
      this.doing = message.role === 'assistant' ? 'Working' : this.doing;
    } else if (event.type === 'turn_end') this.stop();
  }

  stop(): void {
    clearInterval(this.ticker);
    this.ticker = undefined;
  }

  lines(runsCommand: boolean): string[] {
    if (!this.ticker) return [];
    const { theme, t } = this.look;
    const elapsed = performance.now() - this.since;
    const spinner = SPINNER.charAt((elapsed / TICK_MS) % SPINNER.length);
    const detach = runsCommand
      ? ` · ${t('Ctrl+B runs it in the background')}`
      : '';
    const aside = `${Math.floor(elapsed / 1000)}s · ${t('Esc interrupts')}${detach}`;
    return [
      `${theme.accent(spinner)} ${t(this.doing)} ${theme.dim(`· ${aside}`)}`,
    ];
  }

  private start(): void {
    this.ticker ??= setInterval(this.onTick, TICK_MS);
  }

  private count(delta: Delta): void {
    if (delta.kind === 'waiting' || delta.kind === 'restart') {
      this.reply = undefined;
      return;
    }
    this.reply ??= { since: performance.now(), tokens: 0 };
    if (delta.kind === 'call') return;
    this.reply.tokens += estimateText(delta.text);
    this.time(this.reply.tokens);
  }

  private time(tokens: number): void {
    const elapsed = this.reply ? performance.now() - this.reply.since : 0;
    if (elapsed >= MIN_TIMED_MS) this.speed = (tokens * 1000) / elapsed;
  }
}
