import {
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from '@earendil-works/pi-tui';
import { printable } from '../../../platform/clip.ts';
import { spellOut } from '../../../protocol/words.ts';

const TAB = '    ';
const REORDERING = /[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
/** A joiner inside an emoji is part of what one sees. */
const INVISIBLE =
  /(?!\n|(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d\p{Extended_Pictographic})[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** For reading: drops whatever would steer the terminal. */
export function clean(text: string): string {
  return printable(text).replace(REORDERING, '').replaceAll('\t', TAB);
}

/** For judging: spells out whatever would steer the terminal or go unseen. */
export function reveal(text: string): string {
  return spellOut(text.replaceAll('\t', TAB), INVISIBLE);
}

/** Breaks prose between words. */
export function wrap(text: string, width: number): string[] {
  return wrapTextWithAnsi(text, Math.max(width, 2));
}

/** Breaks one unstyled line of code at the edge, and keeps every space. */
export function breakLine(line: string, width: number): string[] {
  if (line.length * 2 <= width || visibleWidth(line) <= width) return [line];
  const rows: string[] = [];
  let row = '';
  let used = 0;
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    const cells = visibleWidth(segment);
    if (row && used + cells > width) {
      rows.push(row);
      row = '';
      used = 0;
    }
    row += segment;
    used += cells;
  }
  return [...rows, row];
}

export function breakLines(text: string, width: number): string[] {
  return text.split('\n').flatMap((line) => breakLine(line, width));
}

/** The last resort, where a margin or one character is wider than the screen. */
export function fit(lines: readonly string[], width: number): string[] {
  return lines.map((line) =>
    visibleWidth(line) > width ? truncateToWidth(line, width, '') : line,
  );
}

/** Puts `mark` before the first line, and aligns the others under its text. */
export function hang(mark: string, lines: readonly string[]): string[] {
  const indent = ' '.repeat(visibleWidth(mark) + 1);
  return lines.map((line, at) =>
    at === 0 ? `${mark} ${line}` : line && indent + line,
  );
}
