import { sep } from 'node:path';
import { clip } from '../../services/code/strings.ts';

/** Room for the note that says how to go on. */
const NOTE_ROOM = 400;

/** Collects a run of lines that fits in one tool result. */
export class Page {
  readonly lines: string[] = [];
  /** Set once a line did not fit. */
  overflowed = false;
  readonly #size: number;
  #room: number;

  constructor(
    resultLimit: number,
    private readonly maxLines: number,
    private toSkip = 0,
  ) {
    this.#size = Math.max(resultLimit - NOTE_ROOM, 100);
    this.#room = this.#size;
  }

  /** False when the page is full. The first line always fits, if clipped. */
  add(line: string): boolean {
    if (this.toSkip-- > 0) return true;
    const fitted = this.lines.length ? line : clip(line, this.#room - 20);
    this.#room -= fitted.length + 1;
    this.overflowed ||= this.#room < 0 || this.lines.length === this.maxLines;
    if (!this.overflowed) this.lines.push(fitted);
    return !this.overflowed;
  }

  /** Drops the last lines, but never the first, until `chars` more would fit. */
  makeRoom(chars: number): void {
    let used = this.lines.reduce((sum, line) => sum + line.length + 1, 0);
    while (used + chars > this.#size && this.lines.length > 1)
      used -= (this.lines.pop()?.length ?? 0) + 1;
  }

  render(...notes: (string | false)[]): string {
    const shown = notes.filter(Boolean).map((note) => `[${note}]`);
    return [...this.lines, ...shown].join('\n');
  }
}

/** Keeps the first `size` of any number of items, in bounded memory. */
export class FirstByPath<Item extends { path: string }> {
  total = 0;
  #kept: { key: string; item: Item }[] = [];
  #lastKey: string | undefined;

  constructor(private readonly size: number) {}

  add(item: Item): void {
    this.total++;
    // Name by name, as ripgrep sorts: a/b comes before a.txt.
    const key = item.path.replaceAll(sep, '\0');
    if (this.#lastKey !== undefined && key > this.#lastKey) return;
    if (this.#kept.push({ key, item }) <= 2 * this.size) return;
    this.#trim();
    this.#lastKey = this.#kept.at(-1)?.key;
  }

  sorted(): Item[] {
    this.#trim();
    return this.#kept.map(({ item }) => item);
  }

  #trim(): void {
    this.#kept.sort((a, b) => (a.key < b.key ? -1 : 1)).splice(this.size);
  }
}
