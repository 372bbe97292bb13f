import { ERASE_BELOW, ERASE_LINE, moveBy } from './codes.ts';
import type { Picture } from './frame.ts';

/**
 * The normal screen. Finished lines are written once and belong to the
 * terminal from then on; only the picture under them is ever redrawn.
 */
export class InlineScreen {
  private shown: string[] = [];
  private cursor = { row: 0, column: 0 };
  private columns = 0;

  /** Returns the codes that print `finished` and put `picture` under it. */
  draw(finished: string[], { lines, caret }: Picture, columns: number): string {
    let codes = '';
    if (finished.length > 0 || columns !== this.columns) {
      codes = this.erase(columns);
      codes += finished.map((line) => `${line}\r\n`).join('');
    }
    codes += moveBy(-this.cursor.row);
    codes += lines
      .map((line, row) => (line === this.shown[row] ? '' : ERASE_LINE + line))
      .join('\r\n');
    if (lines.length < this.shown.length)
      codes += `\r\n${ERASE_BELOW}${moveBy(-1)}`;
    const last = lines.length - 1;
    this.cursor = caret ?? { row: last, column: 0 };
    this.shown = lines;
    return codes + moveBy(this.cursor.row - last, this.cursor.column);
  }

  /** Returns the codes that remove the picture, at today's width. */
  erase(columns: number): string {
    // A terminal that got narrower has wrapped the lines that no longer fit.
    const above = this.shown
      .slice(0, this.cursor.row)
      .map((line) => Math.max(1, Math.ceil(Bun.stringWidth(line) / columns)))
      .reduce((sum, rows) => sum + rows, 0);
    const up = above + Math.floor(this.cursor.column / columns);
    this.shown = [];
    this.cursor = { row: 0, column: 0 };
    this.columns = columns;
    // From the second column: tmux saves a screen erased from its corner.
    return `${moveBy(-up, 1)}${ERASE_BELOW}\r${ERASE_LINE}`;
  }
}
