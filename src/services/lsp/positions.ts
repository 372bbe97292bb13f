/** Converts between the protocol's addresses and positions, and paths and offsets. */
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Position, TextEdit } from 'vscode-languageserver-protocol';

export function uriOf(path: string): string {
  return pathToFileURL(path).href;
}

/** An address that is no file, such as a class in a jar, stays as it is. */
export function pathOf(uri: string): string {
  if (!uri.startsWith('file:')) return uri;
  // Servers differ in the case of a drive letter.
  return fileURLToPath(uri).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** A text with its lines. Columns count UTF-16 units, as JavaScript does. */
export class Lines {
  readonly #starts: number[];

  constructor(readonly text: string) {
    const ends = text.matchAll(/\r\n?|\n/g);
    this.#starts = [0, ...ends.map((end) => end.index + end[0].length)];
  }

  /** Counted from 0, and without its line end. */
  line(number: number): string {
    const start = this.#starts[number] ?? this.text.length;
    return this.text
      .slice(start, this.#starts[number + 1])
      .replace(/\r?\n?$/, '');
  }

  offsetOf({ line, character }: Position): number {
    const start = this.#starts[line] ?? this.text.length;
    return start + Math.min(character, this.line(line).length);
  }

  positionOf(offset: number): Position {
    const line = this.#starts.findLastIndex((start) => start <= offset);
    return { line, character: offset - (this.#starts[line] ?? 0) };
  }
}

/** Throws if two edits overlap. New lines end as the text's own do. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const lines = new Lines(text);
  const lineEnd = /\r?\n/.exec(text)?.[0] ?? '\n';
  const unique = new Map(
    edits.map((edit) => [JSON.stringify([edit.range, edit.newText]), edit]),
  );
  const splices = [...unique.values()]
    .map(({ range, newText }) => ({
      start: lines.offsetOf(range.start),
      end: lines.offsetOf(range.end),
      text: newText.replace(/\r?\n/g, lineEnd),
    }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  let result = '';
  let at = 0;
  for (const splice of splices) {
    if (splice.start < at || splice.end < splice.start)
      throw new Error('The language server sent edits that overlap.');
    result += text.slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return result + text.slice(at);
}

/** Where `word` stands in `text` as a whole word. */
export function offsetsOf(word: string, text: string): number[] {
  const pattern = `(?<![\\p{L}\\p{N}_$])${RegExp.escape(word)}(?![\\p{L}\\p{N}_$])`;
  return [...text.matchAll(new RegExp(pattern, 'gu'))].map(
    ({ index }) => index,
  );
}
