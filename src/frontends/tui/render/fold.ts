import { truncateToWidth, visibleWidth } from '@earendil-works/pi-tui';
import { breakLines, clean, wrap } from './text.ts';
import type { RenderStyle } from './view.ts';

const FOLDED_LINES = 3;

/** Which lines of a text stay in sight. */
export type VisibleLines = 'first' | 'last' | 'all';

/** Dim output. Folded, each line takes one row, and hidden ones are counted. */
export function drawFolded(
  text: string,
  keep: VisibleLines,
  width: number,
  look: RenderStyle,
): string[] {
  const { dim } = look.theme;
  const body = text.trimEnd().replace(/^\n+/, '');
  if (!body) return [];
  if (keep === 'all') return breakLines(clean(body), width).map(dim);
  const lines = body.split('\n');
  const kept = (
    keep === 'first' ? lines.slice(0, FOLDED_LINES) : lines.slice(-FOLDED_LINES)
  ).map(clean);
  const hidden = lines.length - kept.length;
  const cells = visibleWidth(kept.join(''));
  if (hidden === 0 && cells <= FOLDED_LINES * width) {
    const whole = breakLines(kept.join('\n'), width);
    if (whole.length <= FOLDED_LINES) return whole.map(dim);
  }
  const rows = kept.map((line) => dim(shorten(line, width)));
  const hint = drawHint(hidden, width, look);
  return keep === 'first' ? [...rows, ...hint] : [...hint, ...rows];
}

export function drawHint(
  hidden: number,
  width: number,
  { theme, t }: RenderStyle,
): string[] {
  const count = t(hidden === 1 ? '+1 line' : `+${hidden} lines`);
  const hint = `… ${hidden ? `${count} · ` : ''}${t('Ctrl+O to expand')}`;
  return wrap(hint, width).map(theme.dim);
}

/** One row of unstyled text. */
export function shorten(line: string, width: number): string {
  // The library ends a cut line with a reset, which would end our style too.
  return Bun.stripANSI(truncateToWidth(line, width, '…'));
}
