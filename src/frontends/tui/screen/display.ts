import type { Look } from '../look.ts';
import { lastOf } from '../text.ts';
import {
  atomically,
  ENTER_FULL_SCREEN,
  HIDE_CURSOR,
  LEAVE_FULL_SCREEN,
  RESTORE_TITLE,
  SAVE_TITLE,
  SHOW_CURSOR,
  titleCodes,
} from './codes.ts';
import {
  type ScreenBlock,
  type ScreenFrame,
  type Size,
  toPicture,
} from './frame.ts';
import { FullScreen } from './full.ts';
import { InlineScreen } from './inline.ts';
import type { Painter, Tty } from './tty.ts';

/** How far back the full screen can scroll. */
const KEPT_BLOCKS = 1000;
export const MORE_EXISTS =
  'Earlier messages are not shown. /export has them all.';
const FRAME_MS = 33;

interface DisplayOptions {
  fullscreen: boolean;
  frame(size: Size): ScreenFrame;
}

/** Decides when to paint, and on which of the two screens. */
export class Display implements Painter {
  /** The window's title from the next paint on. While it is empty, the user's stays. */
  title = '';
  private shownTitle = '';
  private readonly inline = new InlineScreen();
  private full?: FullScreen;
  private recent: ScreenBlock[] = [];
  private unprinted: ScreenBlock[] = [];
  private expanded = false;
  private timer?: Timer;
  private due = false;

  constructor(
    private readonly tty: Tty,
    private readonly look: Look,
    private readonly options: DisplayOptions,
  ) {}

  /** Adds to the finished transcript. */
  append(...blocks: ScreenBlock[]): void {
    this.recent = this.capped([...this.recent, ...blocks]);
    this.unprinted.push(...blocks);
    if (this.full) this.unprinted = this.capped(this.unprinted);
    this.refresh();
  }

  /** Starts another transcript. The terminal's scrollback is left alone. */
  restart(): void {
    this.recent = [];
  }

  /** Scrollback cannot be rewritten, so expanding uses the full screen. */
  toggleExpanded(): void {
    this.expanded = !this.expanded;
  }

  /** Leaves the expanded view, if it is showing. */
  collapse(): boolean {
    const was = this.expanded;
    this.expanded = false;
    return was;
  }

  scroll(linesBack: number): boolean {
    this.full?.scroll(linesBack);
    return this.full !== undefined;
  }

  /** Paints soon: a stream's many small changes share one frame. */
  refresh(): void {
    this.timer ??= setTimeout(() => this.paint(), FRAME_MS);
  }

  /** Paints once the keys that arrived together have been handled. */
  refreshNow(): void {
    if (this.due) return;
    this.due = true;
    queueMicrotask(() => this.paint());
  }

  paint(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.due = false;
    if (!this.tty.active) return;
    const { size } = this.tty;
    const codes =
      this.options.fullscreen || this.expanded
        ? this.paintFull(size)
        : this.paintInline(size);
    this.tty.write(this.retitle() + atomically(HIDE_CURSOR + codes));
  }

  /** For codes that draw nothing. They are dropped while another program has the terminal. */
  send(codes: string): void {
    if (this.tty.active) this.tty.write(codes);
  }

  /** Takes all but the finished transcript off the terminal. */
  clear(): void {
    const erase = this.inline.erase(this.tty.size.columns);
    const title = this.shownTitle ? RESTORE_TITLE : '';
    this.shownTitle = '';
    this.tty.write(this.leaveFull() + erase + title + SHOW_CURSOR);
  }

  /** Leaves the whole transcript in the scrollback. */
  finish(): void {
    clearTimeout(this.timer);
    this.clear();
    const lines = this.takeUnprinted(this.tty.size.columns);
    this.tty.write(`${[...lines, ''].join('\r\n')}\r\n`);
  }

  private retitle(): string {
    if (this.title === this.shownTitle) return '';
    const save = this.shownTitle ? '' : SAVE_TITLE;
    this.shownTitle = this.title;
    return save + titleCodes(this.title);
  }

  private paintInline(size: Size): string {
    const { columns } = size;
    const { live, controls } = this.options.frame(size);
    const lines = live.flatMap((block) => block(columns, false));
    const picture = toPicture([...lines, ...controls], size);
    return (
      this.leaveFull() +
      this.inline.draw(this.takeUnprinted(columns), picture, columns) +
      (picture.caret ? SHOW_CURSOR : '')
    );
  }

  private paintFull(size: Size): string {
    const { columns } = size;
    const enter = this.full
      ? ''
      : this.inline.erase(columns) + ENTER_FULL_SCREEN;
    this.full ??= new FullScreen();
    const { live, controls } = this.options.frame({
      columns,
      rows: size.rows - 1,
    });
    const rows = Math.max(0, size.rows - controls.length - 1);
    const blocks = [...this.recent, ...live];
    const lines = this.full.window(blocks, { columns, rows }, this.expanded);
    const picture = toPicture([...lines, this.caption(), ...controls], size);
    return (
      enter + this.full.draw(picture, size) + (picture.caret ? SHOW_CURSOR : '')
    );
  }

  private caption(): string {
    const { theme, t } = this.look;
    if (this.full?.scrolled) return theme.accent(t('↓ More below · PgDn'));
    return this.expanded
      ? theme.accent(t('Expanded · PgUp scrolls · Ctrl+O folds'))
      : '';
  }

  private leaveFull(): string {
    const codes = this.full ? LEAVE_FULL_SCREEN : '';
    this.full = undefined;
    return codes;
  }

  private takeUnprinted(columns: number): string[] {
    return this.unprinted.splice(0).flatMap((block) => block(columns, false));
  }

  private capped(blocks: ScreenBlock[]): ScreenBlock[] {
    if (blocks.length <= KEPT_BLOCKS) return blocks;
    const more = this.look.text(MORE_EXISTS, this.look.theme.dim);
    return [more, ...lastOf(blocks, KEPT_BLOCKS - 1)];
  }
}
