import type { ZodType } from 'zod';
import { findSpelling } from '../../protocol/words.ts';

/** The fields of zod's public definitions that a walk needs. */
interface Definition {
  type: string;
  innerType?: ZodType;
  shape?: Record<string, ZodType>;
  catchall?: ZodType;
  valueType?: ZodType;
  element?: ZodType;
  entries?: Record<string, string>;
  options?: ZodType[];
}

interface KnownKeys {
  names: string[];
  /** Whether other keys are errors. */
  closed: boolean;
  /** The known key that `given` is a spelling of. */
  spell(given: string): string | undefined;
}

function definitionOf(schema: ZodType | undefined): Definition | undefined {
  const definition = schema?.def as Definition | undefined;
  // Of a union such as `false | {…}`, only the choice with keys can be walked.
  const inner =
    definition?.innerType ??
    definition?.options?.find(({ def }) => /^(object|record)$/.test(def.type));
  return inner ? definitionOf(inner) : definition;
}

export function childSchema(
  schema: ZodType | undefined,
  key: string | number,
): ZodType | undefined {
  const definition = definitionOf(schema);
  return (
    definition?.shape?.[key] ?? definition?.valueType ?? definition?.element
  );
}

export function knownKeys(schema: ZodType | undefined): KnownKeys | undefined {
  const definition = definitionOf(schema);
  if (!definition?.shape) return undefined;
  const names = Object.keys(definition.shape);
  return {
    names,
    closed: definition.catchall?.def.type === 'never',
    spell: (given) => findSpelling(names, given),
  };
}

/** Reads `"Plan"` as `plan` and `"4096"` as 4096, where the schema wants so. */
export function respell(value: unknown, schema: ZodType | undefined): unknown {
  if (typeof value !== 'string') return value;
  const { type, entries } = definitionOf(schema) ?? {};
  if (entries) return findSpelling(Object.values(entries), value) ?? value;
  if (type === 'number' && /^\s*(0|[1-9]\d*)(\.\d{1,2})?\s*$/.test(value)) {
    return Number(value);
  }
  if (type === 'boolean' && /^(true|false)$/i.test(value)) {
    return value.toLowerCase() === 'true';
  }
  return value;
}
