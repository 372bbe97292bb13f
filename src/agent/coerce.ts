import { isObject, parseJson } from '../protocol/json.ts';
import { findSpelling, plainName } from '../protocol/words.ts';
import { argumentMeantBy, isRemark } from './aliases.ts';

/** The parts of JSON Schema that say what a value was meant to be. */
export interface Schema {
  type?: unknown;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/**
 * Corrects a model's slips where the schema leaves no doubt. A value that fits
 * is returned as it is, and so is one beyond help: validation reports that.
 */
export function coerce(value: unknown, schema: Schema): unknown {
  switch (schema.type) {
    case 'string':
      return coerceString(value, schema);
    case 'integer':
    case 'number':
      return fromText(value, (parsed) => typeof parsed === 'number');
    case 'boolean':
      return typeof value === 'string' && /^(true|false)$/i.test(value)
        ? value.toLowerCase() === 'true'
        : value;
    case 'array':
      return coerceArray(fromText(value, Array.isArray), schema);
    case 'object':
      return coerceObject(fromText(value, isObject), schema);
    default:
      return value;
  }
}

function coerceString(value: unknown, schema: Schema): unknown {
  if (Number.isSafeInteger(value)) return String(value);
  if (typeof value !== 'string' || schema.enum?.includes(value)) return value;
  return (
    schema.enum?.find((one) => plainName(`${one}`) === plainName(value)) ??
    value
  );
}

function coerceArray(value: unknown, { items = {} }: Schema): unknown {
  const list = isObject(value) && items.type === 'object' ? [value] : value;
  return Array.isArray(list) ? list.map((item) => coerce(item, items)) : value;
}

function coerceObject(value: unknown, schema: Schema): unknown {
  const { properties, required = [] } = schema;
  if (!isObject(value) || !properties) return value;
  let absent = Object.keys(properties).filter((name) => !(name in value));
  const entries = Object.entries(value).flatMap(([given, item]) => {
    const name = Object.hasOwn(properties, given)
      ? given
      : meantName(given, absent, required);
    const property = name === undefined ? undefined : properties[name];
    if (name === undefined || !property) return [[given, item]];
    // A second name for the same argument must not overwrite the first.
    absent = absent.filter((other) => other !== name);
    const meansOmitted =
      item === null &&
      typeof property.type === 'string' &&
      !required.includes(name);
    return meansOmitted ? [] : [[name, coerce(item, property)]];
  });
  return Object.fromEntries(entries);
}

/** `filePath` means `file_path`; so does `path`, if nothing else could. */
function meantName(
  given: string,
  absent: string[],
  required: string[],
): string | undefined {
  const respelled = findSpelling(absent, given);
  const shortened = absent.filter(
    (name) => required.includes(name) && name.split('_').includes(given),
  );
  if (respelled || shortened.length === 1) return respelled ?? shortened[0];
  return argumentMeantBy(given, absent);
}

/** The arguments in `given` that validation has left out of `parsed`. */
export function droppedArguments(
  given: unknown,
  parsed: unknown,
  schema: Schema,
): string[] {
  if (Array.isArray(given) && Array.isArray(parsed)) {
    return given.flatMap((item, at) =>
      droppedArguments(item, parsed[at], schema.items ?? {}),
    );
  }
  const { properties } = schema;
  if (!isObject(given) || !isObject(parsed) || !properties) return [];
  return Object.entries(given).flatMap(([name, value]) => {
    if (Object.hasOwn(properties, name))
      return droppedArguments(value, parsed[name], properties[name] ?? {});
    return Object.hasOwn(parsed, name) || value === null || isRemark(name)
      ? []
      : [name];
  });
}

function fromText(value: unknown, fits: (parsed: unknown) => boolean): unknown {
  if (typeof value !== 'string') return value;
  const parsed = parseJson(value);
  return fits(parsed) ? parsed : value;
}
