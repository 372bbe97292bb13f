import {
  clip,
  lineEnd,
  lineNumberAt,
  similarity,
} from '../../services/code/strings.ts';
import { linesBack, longestLine } from './match.ts';

const LINE_NUMBER = /^ *\d+(?:\t|→|: ?|\| ?)/gm;
const MAX_SHOWN_LINES = 12;
const MAX_WHOLE_LENGTH = 600;
const MAX_COMPARED_LINES = 20_000;
const MAX_COMPARED_LENGTH = 200;

/** Says why `old` is not in `text`, so that the next call can succeed. */
export function explainMismatch(
  text: string,
  old: string,
  replacement: string,
): string {
  const unnumbered = old.replace(LINE_NUMBER, '');
  if (unnumbered.trim() && text.includes(unnumbered)) {
    return 'It has line numbers, which are not part of the file. Remove them from old_string and new_string.';
  }
  if (text.includes(old.replaceAll('\\n', '\n').replaceAll('\\t', '\t'))) {
    return 'It has \\n or \\t written with a backslash. Use real line breaks and tabs.';
  }
  const done =
    replacement.trim().length > 10 && text.includes(replacement)
      ? 'new_string is there already, so this edit may be done. '
      : '';
  return done + (nearestText(text, old) ?? wholeText(text));
}

/** Showing a short file costs less than the Read that it saves. */
function wholeText(text: string): string {
  return text && text.length <= MAX_WHOLE_LENGTH
    ? `Copy it exactly from the file, which holds:\n${text}`
    : 'Read the file and copy the text exactly.';
}

export function explainAmbiguity(text: string, starts: number[]): string {
  const lines = new Set(starts.slice(0, 5).map((at) => lineNumberAt(text, at)));
  const more = starts.length > 5 ? ' and later' : '';
  return `more than one place (line ${[...lines].join(', ')}${more})`;
}

function nearestText(text: string, old: string): string | undefined {
  const lines = old.replace(/\n$/, '').split('\n');
  const anchor = longestLine(lines);
  const at = nearestLine(text, lines[anchor]?.trim() ?? '');
  if (at === undefined) return undefined;
  let start = linesBack(text, at, anchor);
  const actual: string[] = [];
  const firstNumber = lineNumberAt(text, start);
  while (actual.length < lines.length && start < text.length) {
    const end = lineEnd(text, start);
    actual.push(text.slice(start, end));
    start = end + 1;
  }
  // In a long block, show the part where the two first differ.
  const differs = actual.findIndex((line, index) => line !== lines[index]);
  const from = actual.length > MAX_SHOWN_LINES ? Math.max(0, differs - 2) : 0;
  const shown = actual
    .slice(from, from + MAX_SHOWN_LINES)
    .map((line) => clip(line, 300));
  return `The nearest text starts at line ${firstNumber + from}. Copy it exactly, spaces and tabs too:\n${shown.join('\n')}`;
}

function nearestLine(text: string, wanted: string): number | undefined {
  if (!wanted) return undefined;
  const exact = text.indexOf(wanted);
  if (exact >= 0) return exact;
  const sample = wanted.slice(0, MAX_COMPARED_LENGTH);
  let best: { start?: number; score: number } = { score: 0.5 };
  for (
    let n = 0, start = 0;
    n < MAX_COMPARED_LINES && start < text.length;
    n++
  ) {
    const end = lineEnd(text, start);
    const line = text.slice(start, end).trim().slice(0, MAX_COMPARED_LENGTH);
    const score = similarity(sample, line);
    if (score > best.score) best = { start, score };
    start = end + 1;
  }
  return best.start;
}
