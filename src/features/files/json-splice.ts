import { type Node, parseTree } from 'jsonc-parser';
import type { Splice } from './document.ts';

/** Changes JSON in place. Parsing and printing it would alter numbers and layout. */
export class JsonLayout {
  readonly #lineEnd: string;
  readonly #indent: string;

  /** Takes the layout from the space before the first key. */
  constructor(text: string) {
    const [, lineEnd, indent] = /^\s*\{[ \t]*(\r?\n)([ \t]*)/.exec(text) ?? [];
    this.#lineEnd = lineEnd ?? '';
    this.#indent = indent ?? '';
  }

  print(value: unknown, depth: number): string {
    const text = JSON.stringify(value, null, this.#indent);
    return text.replaceAll('\n', this.#newLine(depth));
  }

  /** Makes `text` the child at `index` of an array or object whose children are at `depth`. */
  insert(parent: Node, index: number, text: string, depth: number): Splice {
    const { children = [] } = parent;
    const gap = this.#newLine(depth);
    const previous = children[index - 1];
    if (previous) return at(endOf(previous), `,${gap}${text}`);
    if (children[0]) return at(children[0].offset, `${text},${gap}`);
    return inside(parent, gap + text + this.#newLine(depth - 1));
  }

  /** Sets a key of the object in `text`, or with `undefined` removes it. */
  set(text: string, key: string, value: unknown, depth: number): string {
    const object = parseTree(text) as Node;
    const keys = (object.children ?? []).map((one) => one.children?.[0]?.value);
    const index = keys.lastIndexOf(key);
    const old = object.children?.[index]?.children?.[1];
    if (value === undefined) {
      return old ? apply(text, remove(object, index)) : text;
    }
    const printed = this.print(value, depth);
    if (old) return apply(text, replace(old, printed));
    // Jupyter sorts its keys.
    const place = keys.findLastIndex((other) => other < key) + 1;
    const member = `"${key}":${this.#indent && ' '}${printed}`;
    return apply(text, this.insert(object, place, member, depth));
  }

  #newLine(depth: number): string {
    return this.#lineEnd + this.#indent.repeat(depth);
  }
}

export function replace(node: Node, text: string): Splice {
  return { start: node.offset, end: endOf(node), text };
}

/** Removes a child, with one comma. */
export function remove(parent: Node, index: number): Splice {
  const [previous, node, next] = [-1, 0, 1].map(
    (step) => parent.children?.[index + step],
  );
  if (node && next) return { start: node.offset, end: next.offset, text: '' };
  if (node && previous) {
    return { start: endOf(previous), end: endOf(node), text: '' };
  }
  return inside(parent, '');
}

export function endOf(node: Node): number {
  return node.offset + node.length;
}

function at(offset: number, text: string): Splice {
  return { start: offset, end: offset, text };
}

function inside(parent: Node, text: string): Splice {
  return { start: parent.offset + 1, end: endOf(parent) - 1, text };
}

function apply(text: string, splice: Splice): string {
  return text.slice(0, splice.start) + splice.text + text.slice(splice.end);
}
