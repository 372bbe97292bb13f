import type { Node } from 'web-tree-sitter';
import type { Grammar } from './languages.ts';
import { withTree } from './parser.ts';

export interface Span {
  start: number;
  end: number;
}

/** A top-level statement of a file, or a member of a class. */
export interface Item extends Span {
  kind: 'function' | 'class' | 'variable' | 'import' | 'statement';
  /** Empty for an import or a statement. */
  name: string;
  /** Where it starts with what only wraps it, such as decorators or `export`. */
  outerStart: number;
  /** A function's body, less its docstring. */
  body?: Span;
  docstring?: Span;
  /** Where the comments right above it start. */
  commentStart?: number;
  members: Item[];
}

const WRAPPER =
  /^(decorated_definition|export_statement|template_declaration)$/;
const FUNCTION = /function|method|constructor/;
const CLASS = /class|struct|interface|enum|impl_item|trait|namespace|mod_item/;
const VARIABLE = /^(lexical|variable|field)_declaration$|const_item/;
const IMPORT = /import|include|^use_declaration|^using_directive/;

/** A file's items in order. Empty if it takes too long to parse. */
export async function outlineOf(
  grammar: Grammar,
  text: string,
): Promise<Item[]> {
  return (await withTree(grammar, text, itemsIn)) ?? [];
}

/** Each of `items` with all their members, outermost first. */
export function flatten(items: readonly Item[]): Item[] {
  return items.flatMap((item) => [item, ...flatten(item.members)]);
}

function itemsIn(parent: Node): Item[] {
  return parent.namedChildren.filter((node) => !isComment(node)).map(itemOf);
}

function itemOf(outer: Node): Item {
  const node = (WRAPPER.test(outer.type) && outer.lastNamedChild) || outer;
  const item: Item = {
    kind: 'statement',
    name: '',
    start: node.startIndex,
    end: node.endIndex,
    outerStart: outer.startIndex,
    commentStart: commentsAbove(outer),
    members: [],
  };
  if (IMPORT.test(node.type)) return { ...item, kind: 'import' };
  const binding = bindingIn(node);
  const value = binding ? binding.lastNamedChild : node;
  const name = nameOf(binding ?? node);
  const body = value?.childForFieldName('body');
  if (!name || !value) return item;
  if (body && FUNCTION.test(value.type))
    return { ...item, kind: 'function', name, ...partsOf(body) };
  if (body && CLASS.test(value.type))
    return { ...item, kind: 'class', name, members: itemsIn(body) };
  if (!binding) return item;
  const kind = value.text.startsWith('require(') ? 'import' : 'variable';
  return { ...item, kind, name };
}

/** The `name = value` in a statement that is nothing else. */
function bindingIn(node: Node): Node | undefined {
  const isStatement = node.type === 'expression_statement';
  if (!isStatement && !VARIABLE.test(node.type)) return undefined;
  if (node.type === 'const_item') return node;
  return node.namedChildren.find(({ type }) =>
    /^assignment(_expression)?$|variable_declarator/.test(type),
  );
}

function nameOf(node: Node): string | undefined {
  // C nests the name in declarators, and Rust names an `impl` by its type.
  const inner = ['name', 'left', 'declarator', 'type']
    .map((field) => node.childForFieldName(field))
    .find(Boolean);
  return inner?.type.endsWith('declarator') ? nameOf(inner) : inner?.text;
}

function partsOf(body: Node): Partial<Item> {
  const first = body.firstNamedChild;
  const isDocstring =
    body.type === 'block' &&
    first?.firstNamedChild?.type === 'string' &&
    first.type === 'expression_statement';
  const docstring = isDocstring
    ? { start: first.startIndex, end: first.endIndex }
    : undefined;
  return {
    body: { start: docstring?.end ?? body.startIndex, end: body.endIndex },
    docstring,
  };
}

function commentsAbove(node: Node): number | undefined {
  let start: number | undefined;
  // One blank line may stand between a comment and what it describes.
  let row = node.startPosition.row - 2;
  for (
    let one = node.previousNamedSibling;
    one && isComment(one) && one.endPosition.row >= row;
    one = one.previousNamedSibling
  ) {
    start = one.startIndex;
    row = one.startPosition.row - 1;
  }
  return start;
}

function isComment({ type }: Node): boolean {
  return type.endsWith('comment');
}
