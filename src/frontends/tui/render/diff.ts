import { breakLine, reveal } from './text.ts';
import { plain, type Style, type Theme } from './theme.ts';

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
/** With less room than this for code, line numbers give way. */
const MIN_CODE_WIDTH = 12;

interface DiffLine {
  /** `⋮` stands between hunks; a note, such as on a last newline, has none. */
  sign: '+' | '-' | ' ' | '⋮' | '';
  /** In the old file for a removed line, else in the new one. */
  number?: number;
  text: string;
  /** The line that this one replaces, or is replaced by. */
  counterpart?: string;
}

export function parsePatch(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let before = 1;
  let after = 1;
  for (const line of reveal(patch).replace(/\n$/, '').split('\n')) {
    const hunk = HUNK_HEADER.exec(line);
    const sign = line[0];
    const text = line.slice(1);
    if (hunk) {
      before = Number(hunk[1]);
      after = Number(hunk[2]);
      if (lines.length > 0) lines.push({ sign: '⋮', text: '' });
    } else if (sign === '-') lines.push({ sign, number: before++, text });
    else if (sign === '+') lines.push({ sign, number: after++, text });
    else if (sign === ' ') {
      before++;
      lines.push({ sign, number: after++, text });
    } else if (line) lines.push({ sign: '', text: line });
  }
  pairReplacements(lines);
  return lines;
}

/** Pairs a lone removed line with the lone added line that follows it. */
function pairReplacements(lines: DiffLine[]): void {
  for (const [at, removed] of lines.entries()) {
    const added = lines[at + 1];
    if (removed.sign !== '-' || added?.sign !== '+') continue;
    if (lines[at - 1]?.sign === '-' || lines[at + 2]?.sign === '+') continue;
    removed.counterpart = added.text;
    added.counterpart = removed.text;
  }
}

/** Such as `+3 -1`. */
export function drawTally(lines: readonly DiffLine[], theme: Theme): string {
  const count = (sign: string): string =>
    sign + lines.filter((line) => line.sign === sign).length;
  return `${theme.success(count('+'))} ${theme.error(count('-'))}`;
}

export function drawDiff(
  lines: readonly DiffLine[],
  width: number,
  theme: Theme,
): string[] {
  const last = lines.reduce((max, { number = 0 }) => Math.max(max, number), 0);
  const digits = String(last).length;
  const gutter = width - digits - 3 >= MIN_CODE_WIDTH ? digits + 1 : 0;
  const styles: Record<string, Style> = {
    '+': theme.success,
    '-': theme.error,
    ' ': plain,
  };
  return lines.flatMap((line) => {
    const style = styles[line.sign] ?? theme.dim;
    const rows = breakLine(line.text, width - gutter - 2);
    return markChange(rows, line, theme.inverse).map((row, at) => {
      const number = gutter && at === 0 ? `${line.number ?? ''} ` : '';
      const body = style(`${line.sign || ' '} ${row}`);
      return theme.dim(number.padStart(gutter)) + body;
    });
  });
}

/** Applies `mark` to the words that differ, unless most of the line does. */
function markChange(
  rows: string[],
  { text, counterpart }: DiffLine,
  mark: Style,
): string[] {
  if (counterpart === undefined) return rows;
  const own = text.split(/\b(?!\P{ASCII})/u);
  const other = counterpart.split(/\b(?!\P{ASCII})/u);
  const start = sharedStart(own, other);
  const end = sharedStart(
    own.slice(start).reverse(),
    other.slice(start).reverse(),
  );
  let from = own.slice(0, start).join('').length;
  let to = own.slice(0, own.length - end).join('').length;
  if (to - from > text.trim().length / 2) return rows;
  return rows.map((row) => {
    const [left, right] = [Math.max(from, 0), Math.max(to, 0)];
    from -= row.length;
    to -= row.length;
    return row.slice(0, left) + mark(row.slice(left, right)) + row.slice(right);
  });
}

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const differs = a.findIndex((word, at) => word !== b[at]);
  return differs < 0 ? a.length : differs;
}
