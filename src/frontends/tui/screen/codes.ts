export const ERASE_LINE = '\x1b[2K';
export const ERASE_BELOW = '\x1b[J';
export const SHOW_CURSOR = '\x1b[?25h';
export const HIDE_CURSOR = '\x1b[?25l';
/** The alternate screen, with reports of the mouse wheel. */
export const ENTER_FULL_SCREEN = '\x1b[?1049h\x1b[?1000h\x1b[?1006h';
export const LEAVE_FULL_SCREEN = '\x1b[?1006l\x1b[?1000l\x1b[?1049l';

/** The terminal shows `codes` all at once, without flicker. */
export function atomically(codes: string): string {
  return `\x1b[?2026h${codes}\x1b[?2026l`;
}

/** Down by `rows`, or up if it is negative. */
export function moveBy(rows: number, column = 0): string {
  const vertical = rows ? `\x1b[${Math.abs(rows)}${rows < 0 ? 'A' : 'B'}` : '';
  return `${vertical}\x1b[${column + 1}G`;
}

export function moveTo(row: number, column = 0): string {
  return `\x1b[${row + 1};${column + 1}H`;
}
