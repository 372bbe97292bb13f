interface FrontMatter {
  /** By lower-case key. Empty if the text has no front matter. */
  fields: Record<string, unknown>;
  body: string;
}

const OPENING = /^---[ \t\u00a0]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t\u00a0]*$/m;
const FIELD = /^["']?([\w-]+)["']?[ \t]*[:：](.*)$/s;
/** A whole file as it was copied from a chat. */
const FENCED = /^(`{3,})\w*[ \t]*\n(---.*)\n\1\s*$/s;

/** Splits Markdown from its YAML head. Throws if the head is never closed. */
export function parseFrontMatter(source: string): FrontMatter {
  const text = source.replace(/\r\n?/g, '\n').trimStart().replace(FENCED, '$2');
  const [opening] = OPENING.exec(text) ?? [];
  if (!opening) return { fields: {}, body: text.trim() };
  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new Error('its front matter has no closing ---');
  // Field by field, so that one which is not YAML spoils no other.
  const blocks = plainIndents(rest.slice(0, closing.index)).split(
    /\n(?=["']?\w)/,
  );
  return {
    fields: Object.fromEntries(blocks.flatMap(parseField)),
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
}

/** YAML takes only spaces, and the first field sets the margin. */
function plainIndents(head: string): string {
  const spaced = head.replace(
    /^[ \t\u00a0]+-?\u00a0?|(?<=^-|:)\u00a0/gm,
    (gap) => gap.replace(/[\t\u00a0]/g, ' '),
  );
  const margin = /^ *(?=\S)/m.exec(spaced)?.[0] ?? '';
  return spaced.replaceAll(`\n${margin}`, '\n');
}

function parseField(block: string): [string, unknown][] {
  const [, key, value] = FIELD.exec(block.trimStart()) ?? [];
  if (key === undefined || value === undefined) return [];
  return [[key.toLowerCase(), parseValue(value)]];
}

function parseValue(value: string): unknown {
  try {
    return (Bun.YAML.parse(`value: ${value}\n`) as { value: unknown }).value;
  } catch {
    // Such as `Use when: a test fails`, which its author meant as plain text.
    return value.trim().replace(/\s+/g, ' ');
  }
}

/** A field as one line of text. YAML takes a hint like `[file]` for a list. */
export function fieldText(value: unknown): string {
  const scalar = (one: unknown): string =>
    one === undefined || typeof one === 'object' ? '' : String(one);
  const text = Array.isArray(value)
    ? `[${value.map(scalar).join(', ')}]`
    : scalar(value);
  return text.replace(/\s+/g, ' ').trim();
}

/** A field as a switch; nothing if it is absent or says neither. */
export function fieldSwitch(value: unknown): boolean | undefined {
  const word = fieldText(value);
  if (/^(true|yes|on|1)$/i.test(word)) return true;
  return /^(false|no|off|0)$/i.test(word) ? false : undefined;
}
