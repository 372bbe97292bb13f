/** Puts a server's form to the user, one field at a time. */
import type {
  ElicitRequestFormParams,
  ElicitResult,
} from '@modelcontextprotocol/client';
import type { ToolContext } from '../../agent/tool.ts';
import { head, printable } from '../../platform/clip.ts';
import type { Choice } from '../../protocol/request.ts';

type Value = NonNullable<ElicitResult['content']>[string];

interface Options {
  enum?: string[];
  enumNames?: string[];
  oneOf?: { const: string; title: string }[];
  anyOf?: { const: string; title: string }[];
}

interface Field extends Options {
  type: string;
  title?: string;
  description?: string;
  default?: Value;
  items?: Options;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
}

const MAX_TEXT_CHARS = 2000;
const DECLINE: Choice = { id: 'decline', label: 'Do not answer' };

export async function askForm(
  server: string,
  { message, requestedSchema }: ElicitRequestFormParams,
  { session, signal, callId }: ToolContext,
): Promise<ElicitResult> {
  const shown = (text: string): string => printable(head(text, MAX_TEXT_CHARS));
  const title = `MCP server "${server}" asks: ${shown(message)}`;
  const ask = (choices: Choice[], detail = '') =>
    session.requests.ask(
      { title, detail: shown(detail), choices: [...choices, DECLINE], callId },
      signal,
    );
  if (!session.requests.attended)
    session.notify('warning', `${title} Nobody is here to answer.`);

  const fields = Object.entries(requestedSchema.properties) as [
    string,
    Field,
  ][];
  const content: Record<string, Value> = {};
  if (fields.length === 0) {
    const answer = await ask([{ id: 'accept', label: 'Yes' }]);
    if (answer === 'unanswered') return { action: 'cancel' };
    if (answer.choice === DECLINE.id) return { action: 'decline' };
  }
  for (const [name, field] of fields) {
    const offered = offersFor(field);
    const choices: Choice[] = [
      ...offered.map(({ label }, at) => ({ id: `${at}`, label: shown(label) })),
      ...(isTyped(field)
        ? [{ id: 'type', label: 'Type an answer', takesText: true as const }]
        : []),
      ...(requestedSchema.required?.includes(name) || 'default' in field
        ? []
        : [{ id: 'skip', label: 'Leave it empty' }]),
    ];
    const about = [field.title ?? name, field.description, ...limitsOf(field)];
    for (let again = ''; ; again = 'That does not fit. ') {
      const answer = await ask(
        choices,
        again + about.filter(Boolean).join('. '),
      );
      if (answer === 'unanswered') return { action: 'cancel' };
      if (answer.choice === DECLINE.id) return { action: 'decline' };
      if (answer.choice === 'skip') break;
      const value =
        offered[Number(answer.choice)]?.value ??
        parse(answer.text ?? '', field);
      if (value === undefined) continue;
      content[name] = value;
      break;
    }
  }
  return { action: 'accept', content };
}

function optionsOf(field: Options): { label: string; value: string }[] {
  const titled = field.oneOf ?? field.anyOf;
  if (titled)
    return titled.map((one) => ({ label: one.title, value: one.const }));
  return (field.enum ?? []).map((value, at) => ({
    label: field.enumNames?.[at] ?? value,
    value,
  }));
}

/** What can be picked with no typing. The default comes first. */
function offersFor(field: Field): { label: string; value: Value }[] {
  if (isTyped(field))
    return field.default === undefined
      ? []
      : [{ label: `${field.default}`, value: field.default }];
  const all =
    field.type === 'boolean'
      ? [
          { label: 'Yes', value: true },
          { label: 'No', value: false },
        ]
      : optionsOf(field);
  const rank = ({ value }: { value: Value }): number =>
    value === field.default ? 0 : 1;
  return all.toSorted((a, b) => rank(a) - rank(b));
}

function isTyped(field: Field): boolean {
  return field.type !== 'boolean' && optionsOf(field).length === 0;
}

function limitsOf({ type, items, minimum, maximum }: Field): string[] {
  if (items) {
    const values = optionsOf(items).map(({ value }) => value);
    return [`Any of these, with commas: ${values.join(', ')}`];
  }
  if (type !== 'number' && type !== 'integer') return [];
  const from = minimum === undefined ? '' : `, at least ${minimum}`;
  const to = maximum === undefined ? '' : `, at most ${maximum}`;
  return [`${type === 'integer' ? 'A whole number' : 'A number'}${from}${to}`];
}

/** Undefined if the text does not fit the field. */
function parse(typed: string, field: Field): Value | undefined {
  const text = typed.trim();
  const within = (n: number, low = -Infinity, high = Infinity): boolean =>
    n >= low && n <= high;
  if (field.items) {
    const known = optionsOf(field.items).map(({ value }) => value);
    const values = text.split(/\s*[,，]\s*/).filter(Boolean);
    return values.every((one) => known.includes(one)) ? values : undefined;
  }
  if (field.type === 'string')
    return within(text.length, field.minLength ?? 1, field.maxLength)
      ? text
      : undefined;
  const number = text ? Number(text) : Number.NaN;
  const isRightKind =
    field.type === 'integer'
      ? Number.isInteger(number)
      : Number.isFinite(number);
  return isRightKind && within(number, field.minimum, field.maximum)
    ? number
    : undefined;
}
