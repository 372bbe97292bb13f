import { parseJson } from '../../../../protocol/json.ts';

/**
 * How a field's text stands for a value. `line` and `text` are taken letter for
 * letter. `scalar` is too, unless it is exactly a number, true or false. `lines`
 * is a list of texts, and `json` is for what has a structure of its own.
 */
export type FieldKind =
  'line' | 'text' | 'number' | 'scalar' | 'lines' | 'json' | 'flag';

export interface FieldSpec {
  key: string;
  label: string;
  kind: FieldKind;
  example?: string;
  hint?: string;
  /** Empty text is a value here, so it does not remove the key. */
  keepsEmpty?: boolean;
  suggestions?: string[];
}

/** The part of a JSON Schema that decides an argument's field. */
export interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

const EXPRESSION = /^\$\{\{[\s\S]*\}\}$/;
const NUMBER = /^-?(\d+\.?\d*|\.\d+)$/;
const KINDS: Record<string, FieldKind> = {
  string: 'text',
  number: 'number',
  integer: 'number',
  boolean: 'flag',
};

export function kindOfSchema({
  type = '',
  items,
  enum: choices,
}: Schema): FieldKind {
  if (choices) return 'scalar';
  if (type === 'array' && items?.type === 'string') return 'lines';
  return KINDS[type] ?? 'json';
}

/** `kind`, unless the file has a value there that such a field could not show truly. */
export function kindFor(kind: FieldKind, value: unknown): FieldKind {
  if (value == null || kind === 'json') return kind;
  if (typeof value === 'object')
    return kind !== 'text' && Array.isArray(value) && value.every(isOneLine)
      ? 'lines'
      : 'json';
  const misfits =
    kind === 'lines' || (kind === 'flag' && typeof value !== 'boolean');
  return misfits ? 'scalar' : kind;
}

export function textOfValue(kind: FieldKind, value: unknown): string {
  if (value == null) return '';
  if (kind === 'lines') return (value as string[]).join('\n');
  const isExpression = typeof value === 'string' && EXPRESSION.test(value);
  return kind === 'json' && !isExpression
    ? JSON.stringify(value, null, 2)
    : String(value);
}

/** Undefined removes the key. Throws if the text stands for no value. */
export function valueOfText(kind: FieldKind, text: string): unknown {
  if (kind === 'line' || kind === 'text') return text || undefined;
  const trimmed = text.trim();
  if (!trimmed) return undefined;
  if (EXPRESSION.test(trimmed)) return trimmed;
  if (kind === 'lines')
    return text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  if (kind === 'number') {
    if (NUMBER.test(trimmed)) return Number(trimmed);
    throw new Error('expected a number');
  }
  const json = parseJson(text);
  if (kind === 'scalar')
    return typeof json !== 'object' &&
      String(json) === text &&
      json !== undefined
      ? json
      : text;
  if (json === undefined) throw new Error('expected JSON');
  return json;
}

function isOneLine(item: unknown): boolean {
  return typeof item === 'string' && /^\S(.*\S)?$/.test(item);
}
