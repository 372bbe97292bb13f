import { attribute, child, children, type Element } from './office.ts';

/** Word's own limit. */
const MAX_LEVEL = 8;
const MAX_LABEL = 100;
/** Past this, letters and Roman numerals would only grow. */
const MAX_SPELLED = 3999;
const ROMAN_PLACES = ['IVX', 'XLC', 'CDM', 'M'];
const ROMAN_DIGITS = ' 0 00 000 01 1 10 100 1000 02'.split(' ');

interface List {
  /** Lists of one definition count on from each other. */
  definition: string;
  levels: (Element | undefined)[];
  /** By level, where its first item starts anew. */
  restarts: Map<number, number>;
}

/** Numbers a document's list items as Word shows them, since its text refers to "4.2(b)". */
export class Numbering {
  readonly #lists = new Map<string, List>();
  /** For each definition, the latest number at each level. */
  readonly #numbers = new Map<string, number[]>();

  constructor(part?: Element) {
    const definitions = new Map(
      children(part, 'abstractNum').map((one) => [
        attribute(one, 'abstractNumId'),
        one,
      ]),
    );
    for (const list of children(part, 'num')) {
      const definition = attribute(child(list, 'abstractNumId')) ?? '';
      const levels: List['levels'] = children(
        definitions.get(definition),
        'lvl',
      );
      const restarts = new Map<number, number>();
      for (const override of children(list, 'lvlOverride')) {
        const depth = Number(attribute(override, 'ilvl') ?? 0);
        const start = attribute(child(override, 'startOverride'));
        if (start) restarts.set(depth, Number(start));
        levels[depth] = child(override, 'lvl') ?? levels[depth];
      }
      this.#lists.set(attribute(list, 'numId') ?? '', {
        definition,
        levels,
        restarts,
      });
    }
  }

  /** What stands before the next item with these properties. */
  next(item?: Element): string {
    const list = this.#lists.get(attribute(child(item, 'numId')) ?? '');
    const depth = Number(attribute(child(item, 'ilvl')) ?? 0);
    const level = list?.levels[depth];
    const format = attribute(child(level, 'numFmt'));
    if (!list || !level || format === 'none' || depth > MAX_LEVEL) return '';
    const { definition, levels, restarts } = list;
    const startAt = (at: number): number =>
      Number(attribute(child(levels[at], 'start')) ?? 1);
    const numbers = this.#numbers.get(definition)?.slice(0, depth + 1) ?? [];
    numbers[depth] =
      restarts.get(depth) ?? (numbers[depth] ?? startAt(depth) - 1) + 1;
    restarts.delete(depth);
    this.#numbers.set(definition, numbers);
    const indent = '    '.repeat(depth);
    if (format === 'bullet') return `${indent}- `;
    const pattern = attribute(child(level, 'lvlText')) ?? `%${depth + 1}.`;
    const label = pattern
      .slice(0, MAX_LABEL)
      .replace(/%([1-9])/g, (_, digit) => {
        const at = Number(digit) - 1;
        const style = child(level, 'isLgl')
          ? 'decimal'
          : attribute(child(levels[at], 'numFmt'));
        return spell(numbers[at] ?? startAt(at), style);
      });
    return `${indent}${label} `;
  }
}

function spell(number: number, format = ''): string {
  if (!(number >= 1 && number <= MAX_SPELLED)) return String(number);
  const cased = (text: string): string =>
    format.startsWith('lower') ? text.toLowerCase() : text;
  // After Z come AA, BB and so on.
  if (format.endsWith('Letter'))
    return cased(
      String.fromCharCode(65 + ((number - 1) % 26)).repeat(
        Math.ceil(number / 26),
      ),
    );
  if (format.endsWith('Roman')) return cased(roman(number));
  if (/^(chinese|japanese|taiwanese)Counting/.test(format) && number < 100)
    return chinese(number);
  return String(number).padStart(format === 'decimalZero' ? 2 : 1, '0');
}

function roman(number: number): string {
  return ROMAN_PLACES.map((letters, place) =>
    ROMAN_DIGITS[Math.floor(number / 10 ** place) % 10]?.replace(/\d/g, (at) =>
      letters.charAt(Number(at)),
    ),
  )
    .reverse()
    .join('');
}

function chinese(number: number): string {
  const digit = (value: number): string =>
    ' 一二三四五六七八九'.charAt(value).trim();
  const tens = Math.floor(number / 10);
  return `${tens > 1 ? digit(tens) : ''}${tens > 0 ? '十' : ''}${digit(number % 10)}`;
}
