import { type Dialect, openQuotes, quoted } from './quoting.ts';
import {
  ExpressionError,
  type Node,
  operandsOf,
  parseExpression,
  splitTemplate,
  wholeExpression,
} from './syntax.ts';

/** The names in reach: `inputs`, `steps`, `loop` and each loop's `as`. */
export type Scope = Readonly<Record<string, unknown>>;
type Operation = (...values: unknown[]) => unknown;

const HELPERS: Readonly<Record<string, Operation>> = {
  contains: (whole, part) =>
    Array.isArray(whole)
      ? whole.includes(part)
      : toText(whole).includes(toText(part)),
  length: (value) =>
    isCollection(value) ? Object.keys(value).length : toText(value).length,
  startsWith: (text, start) => toText(text).startsWith(toText(start)),
  trim: (text) => toText(text).trim(),
  json: (text) => (typeof text === 'string' ? parseJson(text) : text),
};

const UNARY: Readonly<Record<string, Operation>> = {
  '!': (value) => !value,
  '-': (value) => -toNumber(value),
};

const BINARY: Readonly<Record<string, Operation>> = {
  '&&': (a, b) => a && b,
  '||': (a, b) => a || b,
  '==': equal,
  '!=': (a, b) => !equal(a, b),
  '<': (a, b) => toNumber(a) < toNumber(b),
  '<=': (a, b) => toNumber(a) <= toNumber(b),
  '>': (a, b) => toNumber(a) > toNumber(b),
  '>=': (a, b) => toNumber(a) >= toNumber(b),
  '+': (a, b) =>
    typeof a === 'number' && typeof b === 'number'
      ? a + b
      : toText(a) + toText(b),
  '-': (a, b) => toNumber(a) - toNumber(b),
  '*': (a, b) => toNumber(a) * toNumber(b),
  '/': (a, b) => toNumber(a) / toNumber(b),
  '%': (a, b) => toNumber(a) % toNumber(b),
};

/** The value of an expression, bare or in `${{ }}`. What is absent is `''`. */
export function evaluate(expression: string | boolean, scope: Scope): unknown {
  if (typeof expression === 'boolean') return expression;
  return compute(parseExpression(expression), scope);
}

/** Fills in every string in `value`. A lone expression keeps its type. */
export function interpolate(value: unknown, scope: Scope): unknown {
  if (typeof value === 'string') {
    const whole = wholeExpression(value);
    return whole === undefined
      ? interpolateText(value, scope)
      : evaluate(whole, scope);
  }
  if (Array.isArray(value)) return value.map((v) => interpolate(v, scope));
  if (!isCollection(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, v]) => [key, interpolate(v, scope)]),
  );
}

/** For prompts and messages, which are text whatever they hold. */
export function interpolateText(text: string, scope: Scope): string {
  const { texts, expressions } = splitTemplate(text);
  const values = expressions.map((each) => toText(evaluate(each, scope)));
  return String.raw({ raw: texts }, ...values);
}

/** Each value becomes one quoted word. A lone expression is the command. */
export function interpolateCommand(
  text: string,
  scope: Scope,
  dialect: Dialect,
): string {
  const whole = wholeExpression(text.trim());
  if (whole !== undefined) return toText(evaluate(whole, scope));
  const { texts, expressions } = splitTemplate(text);
  const quotes = openQuotes(texts, dialect);
  const words = expressions.map((each, index) =>
    quoted(toText(evaluate(each, scope)), quotes[index] ?? '', dialect),
  );
  return String.raw({ raw: texts }, ...words);
}

export function toText(value: unknown): string {
  return isCollection(value) ? JSON.stringify(value) : String(value ?? '');
}

/** What a node does with its operands. Throws if the language lacks it. */
export function operationOf(node: Node): Operation | undefined {
  switch (node.type) {
    case 'UnaryExpression':
      return lookUp(UNARY, node.operator, 'operator');
    case 'BinaryExpression':
      return lookUp(BINARY, node.operator, 'operator');
    case 'ArrayExpression':
      return (...items) => items;
    case 'MemberExpression':
      return (owner, key = node.property.name) => member(owner, toText(key));
    case 'CallExpression': {
      const name = toText(node.callee.name ?? node.callee.type);
      const helper = lookUp(HELPERS, name, 'function');
      if (helper.length === node.arguments.length) return helper;
      throw new ExpressionError(`${name}() takes ${helper.length} value(s)`);
    }
    default:
      return undefined;
  }
}

function lookUp(
  table: Readonly<Record<string, Operation>>,
  name: string,
  kind: string,
): Operation {
  const operation = Object.hasOwn(table, name) && table[name];
  if (operation) return operation;
  throw new ExpressionError(
    `unknown ${kind} "${name}". There are: ${Object.keys(table).join(' ')}`,
  );
}

function compute(node: Node, scope: Scope): unknown {
  const of = (operand: unknown): unknown => compute(operand as Node, scope);
  if (node.type === 'Literal') return node.value;
  if (node.type === 'Identifier') return member(scope, node.name);
  if (node.type === 'ConditionalExpression') {
    return of(of(node.test) ? node.consequent : node.alternate);
  }
  if (node.type === 'BinaryExpression') {
    if (node.operator === '&&') return of(node.left) && of(node.right);
    if (node.operator === '||') return of(node.left) || of(node.right);
  }
  return operationOf(node)?.(...operandsOf(node).map(of));
}

/** Own data only, so no prototype is in reach. */
function member(owner: unknown, key: string): unknown {
  const found = Object.getOwnPropertyDescriptor(owner ?? '', key)?.value;
  return found === undefined ? '' : found;
}

/** By text, as an input typed `3` should equal the number. */
function equal(a: unknown, b: unknown): boolean {
  return toText(a) === toText(b);
}

/** Empty is no number, so a step that has not run has no exit code below 1. */
function toNumber(value: unknown): number {
  return Number(toText(value).trim() || Number.NaN);
}

function parseJson(text: string): unknown {
  try {
    return text === '' ? '' : JSON.parse(text);
  } catch (error) {
    throw new ExpressionError(`json(): ${(error as Error).message}`);
  }
}

function isCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
