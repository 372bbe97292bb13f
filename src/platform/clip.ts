/** The longest start of `text`, up to `chars` code units, of whole characters. */
export function head(text: string, chars: number): string {
  if (text.length <= chars) return text;
  if (chars <= 0) return '';
  return text.slice(0, characterAt(text, chars).start);
}

/** The longest end of `text`, up to `chars` code units, of whole characters. */
export function tail(text: string, chars: number): string {
  if (text.length <= chars) return text;
  if (chars <= 0) return '';
  return text.slice(characterAt(text, text.length - Math.floor(chars) - 1).end);
}

/** The bounds of what a reader sees as one character, such as a flag. */
function characterAt(
  text: string,
  index: number,
): { start: number; end: number } {
  const found = new Intl.Segmenter().segment(text).containing(index);
  const start = found?.index ?? index;
  return { start, end: start + (found?.segment.length ?? 0) };
}

/** Drops escape sequences, and control characters but newline and tab. */
export function printable(text: string): string {
  // Line by line, so that a sequence left open cannot hide the lines after it.
  return text
    .split('\n')
    .map((line) => Bun.stripANSI(line).replace(/[^\P{Cc}\t]/gu, ''))
    .join('\n');
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}
