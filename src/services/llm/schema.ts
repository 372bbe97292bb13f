import { isObject } from '../../protocol/json.ts';
import type { JsonObject } from '../../protocol/message.ts';

/** The keywords that every vendor takes as they are. Gemini refuses any other. */
const COMMON =
  /^(type|title|description|default|required|pattern|nullable|m(in|ax)(imum|Items|Length|Properties))$/;
/** These tell a model nothing that it needs. */
const SILENT = /^(\$|definitions$|propertyNames$|readOnly$)/;

/**
 * A tool's JSON Schema in the subset that all servers accept. What the subset
 * cannot say goes into the description, and calls are still validated in full.
 */
export function portableSchema(root: JsonObject): JsonObject {
  const convert = (given: unknown, open: readonly string[]): JsonObject => {
    if (!isObject(given)) return {};
    const { $ref: ref, ...own } = given;
    if (typeof ref === 'string') {
      // A schema that contains itself cannot be written out.
      const target = open.includes(ref) ? { type: 'object' } : find(root, ref);
      return convert({ ...target, ...own }, [...open, ref]);
    }
    if (Array.isArray(own.allOf) && own.allOf.length === 1) {
      // Pydantic wraps a reference this way, to give it a description.
      const { allOf, ...beside } = own;
      return convert({ ...allOf[0], ...beside }, open);
    }
    const inner = (one: unknown): JsonObject => convert(one, open);
    const schema: JsonObject = {};
    const rest: JsonObject = {};
    for (const [key, value] of Object.entries(own)) {
      const common = commonForm(key, value, own, inner);
      if (common) Object.assign(schema, common);
      else if (!SILENT.test(key) && !isVacuous(key, value)) rest[key] = value;
    }
    if (schema.type === 'array') schema.items ??= {};
    if (Object.keys(rest).length > 0)
      schema.description =
        `${schema.description ?? ''} ${JSON.stringify(rest)}`.trim();
    return schema;
  };
  return convert(root, ['#']);
}

function commonForm(
  key: string,
  value: unknown,
  { type }: JsonObject,
  convert: (schema: unknown) => JsonObject,
): JsonObject | undefined {
  const list = Array.isArray(value) ? value : undefined;
  const isInteger = type === 'integer' && typeof value === 'number';
  switch (key) {
    case 'type':
      return list
        ? { anyOf: list.map((one) => convert({ type: one })) }
        : { type: value };
    case 'properties':
      return {
        properties: Object.fromEntries(
          Object.entries(Object(value)).map(([name, one]) => [
            name,
            convert(one),
          ]),
        ),
      };
    case 'items':
      return list ? undefined : { items: convert(value) };
    case 'anyOf':
    case 'oneOf':
      return { anyOf: list?.map(convert) };
    case 'const':
    case 'enum': {
      const choices = key === 'enum' && list ? list : [value];
      const areText = choices.every((one) => typeof one === 'string');
      return areText ? { enum: choices } : undefined;
    }
    case 'exclusiveMinimum':
      return { minimum: isInteger ? Math.floor(value) + 1 : value };
    case 'exclusiveMaximum':
      return { maximum: isInteger ? Math.ceil(value) - 1 : value };
    default:
      return COMMON.test(key) ? { [key]: value } : undefined;
  }
}

function isVacuous(key: string, value: unknown): boolean {
  return (
    key === 'additionalProperties' && Object.keys(Object(value)).length === 0
  );
}

function find(root: JsonObject, ref: string): JsonObject {
  const steps = ref.split('/').slice(1);
  return Object(steps.reduce((at, step) => Object(at[step]), root));
}
