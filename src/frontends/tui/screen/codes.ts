import type { Environment } from '../../../platform/host.ts';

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

export const SAVE_TITLE = '\x1b[22;2t';
/** A terminal that keeps no stack of titles is left with its default one. */
export const RESTORE_TITLE = '\x1b]2;\x1b\\\x1b[23;2t';

/** `text` must hold no control character. */
export function titleCodes(text: string): string {
  return `\x1b]2;${text}\x1b\\`;
}

/** The bell, and a desktop notification in the form that this terminal knows. */
export function alertCodes(
  title: string,
  body: string,
  { TERM = '', VTE_VERSION, TMUX }: Environment,
): string {
  const notification =
    VTE_VERSION || /^(foot|rxvt)/.test(TERM)
      ? `\x1b]777;notify;${title.replaceAll(';', ',')};${body}\x1b\\`
      : `\x1b]9;${title} · ${body}\x1b\\`;
  // tmux passes on only what is wrapped for it, and only with allow-passthrough.
  return TMUX
    ? `\x07\x1bPtmux;${notification.replaceAll('\x1b', '\x1b\x1b')}\x1b\\`
    : `\x07${notification}`;
}

export function copyCodes(text: string): string {
  return `\x1b]52;c;${Buffer.from(text).toBase64()}\x1b\\`;
}
