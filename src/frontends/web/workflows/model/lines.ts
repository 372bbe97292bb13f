import {
  CST,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  type Pair,
  parseDocument,
  type YAMLSeq,
} from 'yaml';

/** Keys, exactly as the file writes them, and list positions. */
export type Path = readonly (string | number)[];

export interface Splice {
  from: number;
  to: number;
  text: string;
}

/** A YAML text that ends in a line break, and where its parts are written. */
export class Lines {
  readonly document: Document;
  private readonly eol: string;

  constructor(readonly text: string) {
    this.document = parseDocument(text, {
      keepSourceTokens: true,
      merge: true,
      logLevel: 'error',
    });
    this.eol = lineEndOf(text);
  }

  node(path: Path): unknown {
    const key = path.at(-1);
    if (key === undefined) return this.document.contents;
    const parent = this.node(path.slice(0, -1));
    if (isAlias(parent)) throw new Error('An alias has no text of its own.');
    return isSeq(parent) ? parent.items[Number(key)] : this.pair(path)?.value;
  }

  pair(path: Path): Pair | undefined {
    const parent = this.node(path.slice(0, -1));
    if (!isMap(parent)) return undefined;
    return parent.items.find(
      ({ key }) => isScalar(key) && String(key.value) === path.at(-1),
    );
  }

  lineStart(offset: number): number {
    return this.text.slice(0, offset).lastIndexOf('\n') + 1;
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** Just past the colon. */
  afterKey({ key }: Pair): number {
    return this.text.indexOf(':', (key as Node).range?.[1]) + 1;
  }

  /** Just past the line on which a node or a pair ends. */
  end(part: unknown): number {
    if (isPair(part)) return this.end(part.value ?? part.key);
    if (isCollection(part) && !part.flow) return this.end(part.items.at(-1));
    return this.text.indexOf('\n', ((part as Node).range?.[1] ?? 0) - 1) + 1;
  }

  /** The lines of a list's item, with the comments above it and inside it. */
  item(list: YAMLSeq, index: number): Splice & { column: number } {
    const dash = (list.srcToken as CST.BlockSequence).items
      .flatMap(({ start }) => start)
      .filter(({ type }) => type === 'seq-item-ind')[index]?.offset;
    if (dash === undefined) throw new Error('There is no such item.');
    const column = this.column(dash);
    const above = new RegExp(`(?<=\n)(?: {0,${column}}#.*\r?\n)*$`);
    const inside = new RegExp(`^(?:(?: *\r?\n)* {${column + 1},}#.*\r?\n)*`);
    const start = this.lineStart(dash);
    const end = this.end(list.items[index]);
    const from =
      start - (above.exec(this.text.slice(0, start))?.[0].length ?? 0);
    const to = end + (inside.exec(this.text.slice(end))?.[0].length ?? 0);
    return { from, to, column, text: this.text.slice(from, to) };
  }

  comments(from: number, to: number): string[] {
    const tokens = [...new Lexer().lex(this.text.slice(from, to))];
    return tokens
      .filter(
        (token, at) => token.startsWith('#') && tokens[at - 1] !== CST.SCALAR,
      )
      .map((token) => token.trimEnd());
  }

  /** The new text gets the file's line ends. */
  splice(...splices: Splice[]): string {
    return splices
      .toSorted((a, b) => b.from - a.from || b.to - a.to)
      .reduce(
        (whole, { from, to, text }) =>
          whole.slice(0, from) +
          text.replace(/\r?\n/g, this.eol) +
          whole.slice(to),
        this.text,
      );
  }
}

export function startOf(part: unknown): number {
  if (isPair(part)) return startOf(part.key);
  return (isNode(part) && part.range?.[0]) || 0;
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

/** Moves every line that is not empty to the right, or to the left. */
export function shift(text: string, by: number): string {
  return by >= 0
    ? text.replace(/^(?=.)/gm, ' '.repeat(by))
    : text.replace(new RegExp(`^ {1,${-by}}`, 'gm'), '');
}

/** Takes what a text area holds, which has only LF, and keeps the line ends of `old`. */
export function retyped(old: string, typed: string): string {
  const lines = old.split(/(?<=\n)/);
  const fresh = typed.split(/(?<=\n)/);
  const same = (at: number): boolean =>
    lines.at(at)?.replace('\r\n', '\n') === fresh.at(at);
  const most = Math.min(lines.length, fresh.length);
  let head = 0;
  while (head < most && same(head)) head++;
  let tail = 0;
  while (head + tail < most && same(-1 - tail)) tail++;
  const middle = fresh
    .slice(head, fresh.length - tail)
    .join('')
    .replaceAll('\n', lineEndOf(old));
  return [
    ...lines.slice(0, head),
    middle,
    ...lines.slice(lines.length - tail),
  ].join('');
}
