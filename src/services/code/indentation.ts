import type { Node } from 'web-tree-sitter';
import { lineStart } from './strings.ts';
import type { ParseError } from './syntax.ts';

/** These go on a statement that began on an earlier line, at its indentation. */
const CLAUSES = ['elif', 'else', 'except', 'finally'].map(
  (word) => `${word}_clause`,
);

/** What Python refuses and its tree-sitter grammar lets through. */
export function indentationErrors(root: Node, text: string): ParseError[] {
  const errors: ParseError[] = [];
  const report = ({ startIndex: start }: Node, message: string): void => {
    errors.push({ start, end: start, message });
  };
  /** Undefined for a node that does not begin its line. */
  const indentOf = ({ startIndex: at }: Node): string | undefined => {
    const start = lineStart(text, at);
    if (text[start - 2] === '\\') return undefined;
    return /^\f*([ \t]*)$/.exec(text.slice(start, at))?.[1];
  };
  const align = (nodes: Node[], wanted: string | undefined): void => {
    for (const node of wanted === undefined ? [] : nodes) {
      if ((indentOf(node) ?? wanted) !== wanted)
        report(node, 'the indentation does not match the lines around it');
    }
  };

  align(statementsOf(root), '');
  const kinds = ['block', 'decorated_definition', ...CLAUSES];
  for (const node of root.descendantsOfType(kinds)) {
    const parent = node.parent ?? root;
    const statements = statementsOf(node);
    const [first] = statements;
    if (CLAUSES.includes(node.type)) align([node], indentOf(parent));
    else if (!first) report(parent, 'an indented block must follow this');
    else align(statements, indentOf(first));
  }
  return errors.sort((a, b) => a.start - b.start);
}

function statementsOf(node: Node): Node[] {
  return node.namedChildren.filter(({ isExtra }) => !isExtra);
}
