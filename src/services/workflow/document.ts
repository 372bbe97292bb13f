import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';

export type Path = readonly PropertyKey[];

export interface Problem {
  /** From 1, as is `column`. */
  line: number;
  column: number;
  /** The keys that lead to the place, such as `steps[0].args.command`. */
  path: string;
  /** Safe to print in a terminal. */
  message: string;
}

/** In an indent, or after a list's dash or a key's colon. */
const ODD_SPACE = /[\u00a0\u3000](?<=^ *(?:-|(?:- )?[\w-]+:)?.)/gm;
const MAX_VALUES = 20_000;
const MAX_DEPTH = 50;
const MAX_EXPANDED_TEXT = 1024 * 1024;

/** A YAML text that knows where each of its values is written. */
export class Source {
  readonly problems: Problem[] = [];
  /** Only meaningful if there are no problems. */
  readonly data: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(text: string) {
    const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    this.document = parseDocument(plain, {
      lineCounter: this.lines,
      prettyErrors: false,
      merge: true,
      logLevel: 'error',
    });
    try {
      this.reportOddSpace(plain);
      if (this.problems.length === 0) this.reportSyntax(plain);
      if (this.problems.length > 0) return;
      this.data = this.document.toJS({ maxAliasCount: 1000 });
      limitExpansion(this.data);
    } catch (error) {
      this.report([], (error as Error).message);
    }
  }

  report(path: Path, message: string): void {
    this.add(this.offsetOf(path), message, path);
  }

  /** YAML takes one for a letter, and then complains of something else. */
  private reportOddSpace(text: string): void {
    const texts: number[][] = [];
    visit(this.document, {
      Scalar(_key, { type, range }) {
        if (type !== 'PLAIN' && range) texts.push(range);
      },
    });
    for (const { index } of text.matchAll(ODD_SPACE)) {
      if (texts.some(([from = 0, to = 0]) => from <= index && index < to))
        continue;
      this.add(
        index,
        'type a plain space in place of this no-break or wide one',
      );
      return;
    }
  }

  private reportSyntax(text: string): void {
    const { errors, warnings } = this.document;
    const fence = /^```/m.exec(text);
    if (fence && errors.length > 0) {
      this.add(fence.index, 'remove the Markdown fence (```)');
      return;
    }
    for (const { code, pos, message } of [...errors, ...warnings]) {
      const line = text.slice(pos[0], pos[0] + 200).split('\n')[0] ?? '';
      if (code === 'TAG_RESOLVE_FAILED') this.add(pos[0], tagAdvice(line));
      else if (!line.startsWith('{{')) this.add(pos[0], message);
      else this.add(pos[0], `${message}. Put the whole value in quotes`);
    }
    visit(this.document, (_key, node) => {
      if (!isNode(node)) return;
      const at = node.range?.[0] ?? 0;
      // YAML drops a lone `!` in silence, which would turn a condition round.
      if (node.tag === '!') this.add(at, tagAdvice('! …'));
      if (isAlias(node) && !node.resolve(this.document)) {
        this.add(at, `there is no anchor for *${node.source}`);
      }
    });
  }

  private add(offset: number, message: string, path: Path = []): void {
    const { line, col } = this.lines.linePos(offset);
    const keys = path.map((key) =>
      typeof key === 'number' ? `[${key}]` : `.${String(key)}`,
    );
    this.problems.push({
      line: Math.max(line, 1),
      column: Math.max(col, 1),
      path: printable(keys.join('').replace(/^\./, '')),
      message: printable(message),
    });
  }

  /** Of the last key on `path` that the file has, in any letter case. */
  private offsetOf(path: Path): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isKey(item.key, key))
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const mark = pair?.key ?? node;
      if (isNode(mark)) offset = mark.range?.[0] ?? offset;
    }
    return offset;
  }
}

function isKey(node: unknown, key: PropertyKey): boolean {
  const fold = (value: unknown): string => String(value).toLowerCase();
  return isScalar(node) && fold(node.value) === fold(key);
}

function tagAdvice(value: string): string {
  return `YAML reads a leading ! as a tag. Put the value in quotes: '${value}'`;
}

export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');
}

/** Aliases can make a small file huge, or make it hold itself. */
function limitExpansion(data: unknown): void {
  let values = 0;
  let characters = 0;
  const walk = (value: unknown, depth: number): void => {
    if (typeof value === 'string') characters += value.length;
    if (++values > MAX_VALUES || characters > MAX_EXPANDED_TEXT) {
      throw new Error(
        `with its aliases expanded, a workflow has at most ${MAX_VALUES} values and 1 MiB of text`,
      );
    }
    if (depth > MAX_DEPTH) {
      throw new Error(`a workflow nests at most ${MAX_DEPTH} levels of YAML`);
    }
    if (typeof value !== 'object' || value === null) return;
    for (const inner of Object.values(value)) walk(inner, depth + 1);
  };
  walk(data, 0);
}
