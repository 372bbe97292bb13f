import jsep from 'jsep';

export class ExpressionError extends Error {}

export type Node = jsep.CoreExpression;

/** Text with expressions in it. `texts` has one more entry, around them. */
interface Template {
  texts: string[];
  expressions: string[];
}

const MAX_LENGTH = 2000;
const MAX_DEPTH = 40;
const STRING = String.raw`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"`;

export function splitTemplate(text: string): Template {
  const template: Template = { texts: [], expressions: [] };
  const body = new RegExp(`((?:${STRING}|[^'"])*?)\\}\\}`, 'ys');
  let from = 0;
  for (let at = text.indexOf('${{'); at >= 0; at = text.indexOf('${{', from)) {
    body.lastIndex = at + 3;
    const source = body.exec(text)?.[1];
    if (source === undefined) {
      throw new ExpressionError('"${{" is not closed, or a quote in it is not');
    }
    template.texts.push(text.slice(from, at));
    template.expressions.push(source.trim());
    from = body.lastIndex;
  }
  template.texts.push(text.slice(from));
  return template;
}

/** The expression, if the text is one `${{ }}` and nothing else. */
export function wholeExpression(text: string): string | undefined {
  const { texts, expressions } = splitTemplate(text);
  return texts.length === 2 && texts.join('') === ''
    ? expressions[0]
    : undefined;
}

/** Parses an expression, bare or wrapped. Operators are not judged here. */
export function parseExpression(expression: string): Node {
  const trimmed = expression.trim();
  const source =
    (trimmed.startsWith('${{') ? wholeExpression(trimmed) : undefined) ??
    trimmed;
  if (source.length > MAX_LENGTH) {
    throw new ExpressionError(
      `an expression has at most ${MAX_LENGTH} characters`,
    );
  }
  try {
    const node = jsep(bracketHyphenatedNames(source)) as Node;
    limitDepth(node, 1);
    return node;
  } catch (error) {
    const reason = source.includes('${{')
      ? 'put all of it inside one pair of double braces'
      : (error as Error).message;
    throw new ExpressionError(`bad expression "${source}": ${reason}`);
  }
}

/** `steps.run-tests` is a name, not a subtraction. */
function bracketHyphenatedNames(source: string): string {
  const names = String.raw`(?<![\w.])(steps|inputs)\.(\w+(?:-\w+)+)`;
  return source.replace(
    new RegExp(`${STRING}|${names}`, 'gs'),
    (match, root, name) => (root ? `${root}['${name}']` : match),
  );
}

function limitDepth(node: Node, depth: number): void {
  if (depth > MAX_DEPTH) throw new Error(`it nests over ${MAX_DEPTH} deep`);
  for (const operand of operandsOf(node)) limitDepth(operand, depth + 1);
}

/** The parts of a node that are values. Throws for syntax outside the language. */
export function operandsOf(node: Node): Node[] {
  switch (node.type) {
    case 'Literal':
    case 'Identifier':
      return [];
    case 'MemberExpression':
      return [node.object, ...(node.computed ? [node.property] : [])] as Node[];
    case 'UnaryExpression':
      return [node.argument] as Node[];
    case 'BinaryExpression':
      return [node.left, node.right] as Node[];
    case 'ConditionalExpression':
      return [node.test, node.consequent, node.alternate] as Node[];
    case 'CallExpression':
      return node.arguments as Node[];
    case 'ArrayExpression':
      if (node.elements.includes(null)) throw new Error('a list has a gap');
      return node.elements as Node[];
    default:
      throw new Error('expected one value, such as steps.test.ok');
  }
}
