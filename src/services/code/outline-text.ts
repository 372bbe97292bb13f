import { plural } from '../../protocol/words.ts';
import type { Declaration } from './declarations.ts';

type Format = (one: Declaration) => string;

/** Room for the line that says what was left out. */
export const NOTE_CHARS = 120;

/** As in `  12-30 def get(self, key)`, indented under its owner. */
export function outlineLine(one: Declaration, text = one.signature): string {
  const lines =
    one.endLine > one.line ? `${one.line}-${one.endLine}` : one.line;
  return `${'  '.repeat(one.depth)}${lines} ${text}`;
}

/** One file's outline in at most `room` characters. It gives up detail before it gives up names. */
export function fileOutline(all: readonly Declaration[], room: number): string {
  const bySignature: Format = (one) => outlineLine(one);
  const byName: Format = (one) => outlineLine(one, one.name);
  const callable = all.filter(({ isValue }) => !isValue);
  const outermost = callable.filter(({ depth }) => depth === 0);
  const forms: [readonly Declaration[], Format][] = [
    [all, bySignature],
    [callable, bySignature],
    [callable, byName],
    // One class that fills the file is no outline of it.
    [outermost.length > 10 ? outermost : callable, byName],
  ];
  let lines: string[] = [];
  for (const [shown, format] of forms) {
    if (shown.length > 0) lines = shown.map(format);
    if (lines.join('\n').length <= room - NOTE_CHARS) break;
  }
  const kept = spreadOver(lines, room - NOTE_CHARS);
  const left = all.length - kept.length;
  const note = `[${plural(left, 'more declaration')}. Outline with a query finds any of them.]`;
  return [...kept, ...(left > 0 ? [note] : [])].join('\n');
}

/** As many of `lines` as fit, at even steps, so that they reach the end of the file. */
function spreadOver(lines: string[], room: number): string[] {
  const size = lines.join('\n').length;
  if (size <= room) return lines;
  for (let step = Math.ceil(size / Math.max(room, 1)); ; step++) {
    const kept = lines.filter((_, at) => (lines.length - 1 - at) % step === 0);
    if (kept.join('\n').length <= room || step >= lines.length) return kept;
  }
}
