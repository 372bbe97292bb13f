/** From 0 to 1: the share of letter pairs that two strings have in common. */
export function similarity(a: string, b: string): number {
  const [left, right] = [pairsOf(a), pairsOf(b)];
  return (2 * left.intersection(right).size) / (left.size + right.size);
}

function pairsOf(text: string): Set<string> {
  const padded = ` ${text} `;
  const pairs = new Set<string>();
  for (let i = 1; i < padded.length; i++) pairs.add(padded.slice(i - 1, i + 1));
  return pairs;
}

/** Whether `index` falls between the two halves of one character. */
function splitsCharacter(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

export const CUT_MARK = '… [line cut]';

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const end = splitsCharacter(text, length) ? length - 1 : length;
  return text.slice(0, end) + CUT_MARK;
}

/** Cuts between words, since half of a secret value would not be recognised and hidden. */
export function clipWords(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(text.lastIndexOf(' ', length), 0))} …`;
}

/** How many units match at the start and, after those, at the end. */
export function commonEnds(a: string, b: string): [head: number, tail: number] {
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && a.charCodeAt(head) === b.charCodeAt(head)) head++;
  if (splitsCharacter(a, head)) head--;
  let tail = 0;
  while (
    tail < most - head &&
    a.charCodeAt(a.length - tail - 1) === b.charCodeAt(b.length - tail - 1)
  ) {
    tail++;
  }
  if (tail > 0 && splitsCharacter(a, a.length - tail)) tail--;
  return [head, tail];
}

export function lineStart(text: string, index: number): number {
  return index === 0 ? 0 : text.lastIndexOf('\n', index - 1) + 1;
}

/** The index of the line's `\n`, or the text's length. */
export function lineEnd(text: string, index: number): number {
  const end = text.indexOf('\n', index);
  return end < 0 ? text.length : end;
}

export function lineNumberAt(text: string, index: number): number {
  let line = 1;
  for (let at = lineEnd(text, 0); at < index; at = lineEnd(text, at + 1))
    line++;
  return line;
}

export function indentOf(line = ''): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}
