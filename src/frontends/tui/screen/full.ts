import { ERASE_LINE, moveTo } from './codes.ts';
import {
  type Picture,
  remembered,
  type ScreenBlock,
  type Size,
} from './frame.ts';

/** The alternate screen: a window on the transcript, which it scrolls itself. */
export class FullScreen {
  private shown: string[] = [];
  private size = '';
  private readonly drawn = new WeakMap<ScreenBlock, ScreenBlock>();
  /** Lines scrolled back. */
  private offset = 0;
  /** While scrolled back the transcript is held still, whatever arrives. */
  private held?: ScreenBlock[];

  get scrolled(): boolean {
    return this.offset > 0;
  }

  scroll(linesBack: number): void {
    this.offset = Math.max(0, this.offset + linesBack);
  }

  /** Exactly `rows` lines. Blocks above the window are not drawn. */
  window(
    blocks: ScreenBlock[],
    { columns, rows }: Size,
    expanded: boolean,
  ): string[] {
    this.held = this.scrolled ? (this.held ?? blocks) : undefined;
    let lines: string[] = [];
    for (const block of (this.held ?? blocks).toReversed()) {
      if (lines.length >= rows + this.offset) break;
      const draw = this.drawn.get(block) ?? remembered(block);
      this.drawn.set(block, draw);
      lines = draw(columns, expanded).concat(lines);
    }
    const hidden = Math.max(0, lines.length - rows);
    this.offset = Math.min(this.offset, hidden);
    const top = hidden - this.offset;
    return Array.from({ length: rows }, (_, row) => lines[top + row] ?? '');
  }

  draw({ lines, caret }: Picture, { columns, rows }: Size): string {
    const size = `${columns}x${rows}`;
    const before = size === this.size ? this.shown : [];
    this.size = size;
    this.shown = lines;
    const changes = lines.map((line, row) =>
      line === before[row] ? '' : moveTo(row) + ERASE_LINE + line,
    );
    return changes.join('') + (caret ? moveTo(caret.row, caret.column) : '');
  }
}
