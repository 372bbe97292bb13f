import { indentOf, lineEnd, lineStart } from '../../services/code/strings.ts';
import type { Splice } from './document.ts';

/** The first `most` places where `old` starts, at least `gap` apart. */
export function exactMatches(
  text: string,
  old: string,
  gap: number,
  most: number,
): number[] {
  const starts: number[] = [];
  let at = text.indexOf(old);
  while (at >= 0 && starts.push(at) < most) at = text.indexOf(old, at + gap);
  return starts;
}

/** What a block's indentation gains and loses, the same on every line. */
interface Shift {
  add: string;
  remove: string;
}

/**
 * The first few blocks of whole lines that are `old` but for one even shift
 * of indentation, each with `replacement` shifted likewise.
 */
export function shiftedMatches(
  text: string,
  old: string,
  replacement: string,
): Splice[] {
  const endsLine = old.endsWith('\n');
  const lines = (endsLine ? old.slice(0, -1) : old).split('\n');
  const anchor = longestLine(lines);
  const needle = lines[anchor]?.trimStart();
  if (!needle) return [];
  const found: Splice[] = [];
  let at = text.indexOf(needle);
  for (
    ;
    at >= 0 && found.length < 10;
    at = text.indexOf(needle, lineEnd(text, at))
  ) {
    const shift = shiftBetween(
      lines[anchor] ?? '',
      text.slice(lineStart(text, at), lineEnd(text, at)),
    );
    if (!shift) continue;
    const start = linesBack(text, at, anchor);
    const end = blockEnd(text, start, lines, shift);
    if (end === undefined) continue;
    found.push({
      start,
      end: endsLine ? Math.min(end + 1, text.length) : end,
      text: shiftText(
        endsLine && end === text.length
          ? replacement.replace(/\n$/, '')
          : replacement,
        shift,
      ),
    });
  }
  return found;
}

/** A line that rightly stands further left than the one before it. */
const DEDENTS =
  /^\s*(?:[)\]}]|(?:else|elif|except|finally|case|def|class|async|end)\b|@)/;

/**
 * One line of `old` also matches where the file is indented further, but the
 * lines that `replacement` adds would then land outside their block. Returns
 * the text to put at a match that starts at an index.
 */
export function indentedAs(
  text: string,
  old: string,
  replacement: string,
  name: string,
): (start: number) => string {
  const [first = '', ...added] = replacement.split('\n');
  const next = added.find((line) => line.trim());
  if (!next || !old.trim() || old.trimEnd().includes('\n'))
    return () => replacement;
  const own = indentOf(old).length;
  const opensBlock = /[:{]\s*$/.test(first);
  return (start) => {
    const missing = text.slice(lineStart(text, start), start);
    const needed = missing.length + own + (opensBlock ? 1 : 0);
    if (!missing || missing.trim() || indentOf(next).length >= needed)
      return replacement;
    if (own > 0)
      return `${first}\n${shiftText(added.join('\n'), { add: missing, remove: '' })}`;
    // With no indentation to go by, the model may mean to end the block.
    const isUnsure =
      /\.(pyi?|ya?ml)$/i.test(name) &&
      next === added[0] &&
      !DEDENTS.test(next) &&
      (opensBlock || !indentOf(next));
    if (!isUnsure) return replacement;
    throw new Error(
      `Nothing was changed: that line is indented in the file, so the added lines would land outside its block. Give both strings with the file's indentation:\n${text.slice(start - missing.length, lineEnd(text, start))}`,
    );
  };
}

/** The index of the line that says most, and so is likeliest to be rare. */
export function longestLine(lines: string[]): number {
  const lengths = lines.map((line) => line.trim().length);
  return lengths.indexOf(lengths.reduce((a, b) => Math.max(a, b), 0));
}

/** The start of the line `count` lines above `index`, or of the text. */
export function linesBack(text: string, index: number, count: number): number {
  let start = lineStart(text, index);
  for (let n = 0; n < count && start > 0; n++)
    start = lineStart(text, start - 1);
  return start;
}

function shiftBetween(written: string, actual: string): Shift | undefined {
  if (written.trimStart() !== actual.trimStart()) return undefined;
  const extra = actual.length - written.length;
  if (actual.endsWith(written))
    return { add: actual.slice(0, extra), remove: '' };
  if (written.endsWith(actual))
    return { add: '', remove: written.slice(0, -extra) };
  return undefined;
}

function blockEnd(
  text: string,
  start: number,
  lines: string[],
  shift: Shift,
): number | undefined {
  let end = start - 1;
  for (const line of lines) {
    if (end === text.length) return undefined;
    const from = end + 1;
    end = lineEnd(text, from);
    const actual = text.slice(from, end);
    const same = line.trim()
      ? shift.add + line === shift.remove + actual
      : !actual.trim();
    if (!same) return undefined;
  }
  return end;
}

function shiftText(text: string, { add, remove }: Shift): string {
  return text
    .split('\n')
    .map((line) => {
      if (!line.trim()) return line;
      return (
        add +
        (line.startsWith(remove) ? line.slice(remove.length) : line.trimStart())
      );
    })
    .join('\n');
}
