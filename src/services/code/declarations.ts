/**
 * Lists what a file declares, as a reader wants to see it: each name with its
 * signature and lines. outline.ts looks at the same tree for code that edits it.
 */
import type { Node } from 'web-tree-sitter';
import type { Grammar } from './languages.ts';
import { withTree } from './parser.ts';
import { clipWords } from './strings.ts';

export interface Declaration {
  name: string;
  /** The declaration up to its body, on one line. */
  signature: string;
  /** The first and last line, counted from 1. */
  line: number;
  endLine: number;
  /** Where the name starts in the text. */
  nameIndex: number;
  /** What it is a member of: a class, a namespace or a Go method's receiver. */
  owner?: string;
  depth: number;
  /** A variable or field, which an outline that lacks room leaves out first. */
  isValue: boolean;
}

const MAX_SIGNATURE_CHARS = 200;
const MAX_VALUE_CHARS = 80;
const MAX_DEPTH = 20;

const FUNCTION =
  /^(function|generator_function|method|constructor|destructor|operator|abstract_method|delegate|compact_constructor)_(declaration|definition|item|signature|signature_item|elem)$|^(macro_definition|preproc_function_def)$/;
const TYPE =
  /^(class|abstract_class|interface|enum|record|struct|union|trait|impl|mod|namespace|annotation_type|type|type_alias|concept|alias)_(declaration|definition|item|specifier|spec|statement)$|^(internal_module|module|type_alias)$/;
const VALUE =
  /^(variable_declarator|assignment|assignment_expression|pair|(public_)?field_(definition|declaration)|property_(signature|declaration)|(const|static)_item|(const|var)_spec|declaration|preproc_def|enum_(variant|constant|assignment|member_declaration)|enumerator|property_identifier)$/;
const FUNCTION_VALUE = /^(arrow_function|function_expression|class)$/;
/** Nodes that declare nothing themselves, but may hold declarations. */
const GROUP =
  /^(export_statement|ambient_declaration|decorated_definition|template_declaration|expression_statement|parenthesized_expression|(lexical|variable|type|const|var|constant|file_scoped_namespace)_declaration|var_spec_list|preproc_(if|ifdef|else|elif)|linkage_specification|foreign_mod_item|declaration_list|field_declaration_list|enum_body_declarations|(if|try)_statement|(else|elif|except)_clause|block|statement_block|ERROR)$/;
/** The groups whose first words, such as `export const`, belong in a signature. */
const PREFIX =
  /^(export_statement|ambient_declaration|template_declaration|(lexical|variable|type|const|var|field|constant)_declaration)$/;
const ANNOTATION = /^(decorator|(marker_)?annotation|attribute_list|comment)$/;

/** In the order of the file, members after their owner. Undefined if parsing takes too long. */
export function declarationsOf(
  grammar: Grammar,
  text: string,
): Promise<Declaration[] | undefined> {
  return withTree(grammar, text, (root) => {
    const reader = new Reader(text);
    reader.readChildren(root, undefined, 0);
    return reader.found;
  });
}

class Reader {
  readonly found: Declaration[] = [];

  constructor(private readonly text: string) {}

  /** `start` is where the words that lead up to the first child begin. */
  readChildren(
    parent: Node,
    owner: Declaration | undefined,
    nesting: number,
    start?: number,
  ): void {
    if (nesting > MAX_DEPTH) return;
    const before = this.found.length;
    for (const child of parent.namedChildren) {
      const isFirst = this.found.length === before;
      this.read(child, owner, nesting + 1, isFirst ? start : undefined);
    }
  }

  private read(
    node: Node,
    owner: Declaration | undefined,
    nesting: number,
    start?: number,
  ): void {
    const { type } = node;
    if (GROUP.test(type) || holdsVariables(node)) {
      // A Python script's main block declares nothing for others.
      if (type === 'if_statement' && /__main__/.test(this.firstLine(node)))
        return;
      // Go may group many declarations in parentheses, after one keyword.
      const isPrefix =
        PREFIX.test(type) && !/^\w+ ?\(/.test(this.firstLine(node));
      const from = isPrefix ? (start ?? startOf(node)) : undefined;
      this.readChildren(node, owner, nesting, from);
    } else if (FUNCTION.test(type)) {
      const body =
        type === 'macro_definition'
          ? node.child(2)
          : node.childForFieldName('body');
      this.add(node, owner, start, body);
    } else if (TYPE.test(type)) {
      const body = bodyOfType(node);
      // `struct point;` only promises a declaration.
      if (!body && type.endsWith('_specifier')) return;
      const added = this.add(node, owner, start, body);
      if (body) this.readChildren(body, added ?? owner, nesting);
    } else if (VALUE.test(type)) {
      this.readValue(node, owner, nesting, start);
    } else if (type === 'call_expression' && !owner) {
      const body = wrappedModule(node);
      if (body) this.readChildren(body, owner, nesting);
    }
  }

  private readValue(
    node: Node,
    owner: Declaration | undefined,
    nesting: number,
    start?: number,
  ): void {
    const value =
      node.childForFieldName('value') ?? node.childForFieldName('right');
    const type = node.childForFieldName('type');
    if (type?.type.endsWith('_specifier')) this.read(type, owner, nesting);
    if (value && /^(await )?(require|import)\(/.test(this.firstLine(value)))
      return;
    const isFunction = value && FUNCTION_VALUE.test(value.type);
    if (node.type === 'pair' && !isFunction) return;
    const body = isFunction ? value.childForFieldName('body') : null;
    const isValue = !isFunction && !declaresFunction(node);
    const added = this.add(node, owner, start, body, isValue);
    const members =
      value?.type === 'class' ? body : value?.type === 'object' && value;
    if (added && members) this.readChildren(members, added, nesting);
  }

  private add(
    node: Node,
    owner: Declaration | undefined,
    start: number | undefined,
    body: Node | null,
    isValue = false,
  ): Declaration | undefined {
    const name = nameOf(node);
    if (!name) return undefined;
    const from = start ?? startOf(node);
    const whole = this.text.slice(
      from,
      (body ? endBefore(body) : node).endIndex,
    );
    const signature = isValue
      ? shorten(whole.split('\n', 1)[0] ?? '', MAX_VALUE_CHARS)
      : shorten(whole, MAX_SIGNATURE_CHARS);
    const declaration: Declaration = {
      name: name.text,
      signature,
      line: name.startPosition.row + 1,
      // A C macro's node takes in its line end.
      endLine: node.endPosition.row + (node.endPosition.column > 0 ? 1 : 0),
      nameIndex: name.startIndex,
      owner: owner?.name ?? outerOwner(node, name),
      depth: owner ? owner.depth + 1 : 0,
      isValue,
    };
    this.found.push(declaration);
    return declaration;
  }

  private firstLine({ startIndex }: Node): string {
    return this.text.slice(startIndex, startIndex + 40).split('\n', 1)[0] ?? '';
  }
}

/** Java and C# put a field's names in declarators, as JavaScript does a variable's. */
function holdsVariables(node: Node): boolean {
  return (
    node.type === 'field_declaration' &&
    node.namedChildren.some(({ type }) => type.startsWith('variable_decl'))
  );
}

/** Where a declaration starts, after its decorators and annotations. */
function startOf(node: Node): number {
  for (const child of node.children) {
    const words = child.type === 'modifiers' ? child.children : [child];
    const first = words.find(({ type }) => !ANNOTATION.test(type));
    if (first) return first.startIndex;
  }
  return node.startIndex;
}

/** The last part of a signature. Comments may stand between it and the body. */
function endBefore(body: Node): Node {
  if (body.type === 'interface_type') return body.firstChild ?? body;
  let last = body.previousSibling;
  while (last?.type.endsWith('comment')) last = last.previousSibling;
  return last ?? body;
}

function bodyOfType(node: Node): Node | null {
  const inner = node.childForFieldName('type');
  // Go's interface has no node for its body.
  if (inner?.type === 'interface_type') return inner;
  if (inner?.type === 'struct_type') return inner.lastNamedChild;
  return node.childForFieldName('body');
}

/** The body of `(function () { … })()`, in which older JavaScript keeps a module. */
function wrappedModule(call: Node): Node | null | undefined {
  const called = call.childForFieldName('function');
  const inner =
    called?.type === 'parenthesized_expression'
      ? called.firstNamedChild
      : called;
  return inner?.childForFieldName('body');
}

/** Whether a C declaration is a function's prototype. */
function declaresFunction(node: Node): boolean {
  const inner = node.childForFieldName('declarator');
  return (
    !!inner && (inner.type === 'function_declarator' || declaresFunction(inner))
  );
}

/** C nests a name in declarators, and JavaScript assigns to `a.prototype.name`. */
function nameOf(node: Node): Node | undefined {
  if (/identifier$|_name$|^(primitive_type|string)$/.test(node.type))
    return node.childForFieldName('name')
      ? nameOf(node.childForFieldName('name') as Node)
      : node;
  if (/pattern|tuple|subscript|^attribute$/.test(node.type)) return undefined;
  const fields = ['name', 'declarator', 'left', 'property', 'key', 'type'];
  for (const field of fields) {
    const inner = node.childForFieldName(field);
    if (inner) return nameOf(inner);
  }
  const isWrapper = /_declarator$|^(generic_)?type$/.test(node.type);
  return isWrapper && node.firstNamedChild
    ? nameOf(node.firstNamedChild)
    : undefined;
}

/** The type of a method that is written outside it, as in Go, C++ and JavaScript's prototypes. */
function outerOwner(node: Node, name: Node): string | undefined {
  const receiver = node.childForFieldName('receiver')?.text;
  if (receiver) return /(\w+)(\[.*\])?\)$/.exec(receiver)?.[1];
  const qualifier =
    name.parent?.childForFieldName('scope') ??
    name.parent?.childForFieldName('object');
  return qualifier?.text.replace(/\.prototype$|<.*/s, '');
}

function shorten(text: string, chars: number): string {
  const line = text
    .slice(0, chars * 8)
    .replace(/(^|\s)(\/\/|#) [^'"\n]*$|\/\*.*?\*\//gms, '')
    .replace(/\s+/g, ' ')
    .replace(/([([<]) /g, '$1')
    .replace(/,? ([)\]])/g, '$1')
    .replaceAll(', }', ' }')
    .replace(/ ?(=>|[;:=,])? ?$/, '');
  return clipWords(line, chars);
}
