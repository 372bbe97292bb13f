import type { Session } from '../../agent/session.ts';
import type { Input } from '../../agent/turn.ts';
import type { SessionEvent, TurnResult } from '../../protocol/event.ts';
import { type Item, itemsOf, Transcript } from '../../protocol/transcript.ts';
import type { ChecklistItem, View } from '../../protocol/view.ts';
import type { Look } from './look.ts';
import { type Display, MORE_EXISTS } from './screen/display.ts';
import { remembered, type ScreenBlock } from './screen/frame.ts';
import { lastOf, oneLine } from './text.ts';

/** About three screens. */
const REPLAYED_ITEMS = 30;

/** Turns a session's events into the transcript, and keeps what is pending. */
export class TranscriptFeed {
  todos: ChecklistItem[] = [];
  private transcript = new Transcript();
  private readonly liveBlocks = new WeakMap<Item, ScreenBlock>();

  constructor(
    private readonly display: Display,
    private readonly look: Look,
  ) {}

  /** Starts over, with the end of a session's history. */
  replay(session: Session): void {
    const { display, look } = this;
    const { theme, t } = look;
    const { messages, slimmed } = session.log;
    const items = itemsOf(messages.slice(slimmed));
    this.transcript = new Transcript();
    this.todos = [];
    for (const message of messages)
      if (message.role === 'tool') this.track(message.view);
    const title = theme.bold(theme.accent('minicode'));
    const hint = theme.dim(t('/ commands · @ files · ? keys'));
    display.restart();
    display.append(() => ['', `${title}  ${hint}`]);
    if (slimmed > 0 || items.length > REPLAYED_ITEMS)
      display.append(look.text(MORE_EXISTS, theme.dim));
    display.append(
      ...lastOf(items, REPLAYED_ITEMS).map((one) => look.item(one)),
    );
  }

  apply(event: SessionEvent): void {
    this.transcript.apply(
      event.type === 'notice'
        ? { ...event, text: this.look.t(event.text) }
        : event,
    );
    for (const item of this.transcript.finished.splice(0)) {
      if (item.kind === 'call') this.track(item.view);
      this.display.append(this.look.item(item));
    }
    if (event.type === 'turn_end') this.report(event.result);
  }

  /** A call that `asking` names is left to its dialog. */
  live(asking?: string): ScreenBlock[] {
    return this.transcript.live
      .filter((item) => item.kind !== 'call' || item.id !== asking)
      .map((item) => {
        const block =
          this.liveBlocks.get(item) ?? remembered(this.look.item(item, true));
        this.liveBlocks.set(item, block);
        return block;
      });
  }

  /** The next todos and the queued messages, in a few lines. */
  pendingLines(queued: readonly Input[]): string[] {
    const { theme, t } = this.look;
    const open = this.todos.filter(({ status }) => status !== 'completed');
    const count = `${this.todos.length - open.length}/${this.todos.length}`;
    return [
      ...(open.length > 0 ? [theme.dim(`  ${t('Todos')} ${count}`)] : []),
      ...open
        .slice(0, 4)
        .map(({ status, text }) =>
          status === 'in_progress'
            ? theme.accent(`  ▸ ${oneLine(text)}`)
            : theme.dim(`  ○ ${oneLine(text)}`),
        ),
      ...lastOf(queued, 3).map(({ text }) =>
        theme.dim(`  ↳ ${t('Queued')}: ${oneLine(text.slice(0, 300))}`),
      ),
      ...(queued.length > 0 ? [theme.dim(`    ${t('↑ takes it back')}`)] : []),
    ];
  }

  private track(view: View | undefined): void {
    if (view?.kind === 'checklist') this.todos = view.items;
  }

  private report({ stopReason, error }: TurnResult): void {
    const level = stopReason === 'interrupted' ? 'warning' : 'error';
    if (error) this.apply({ type: 'notice', level, text: error });
  }
}
