import SSF from 'ssf';
import { MIB, type Section, UnsupportedDocument } from './formats.ts';
import { table } from './markdown.ts';
import {
  attribute,
  child,
  children,
  type Element,
  itemsOf,
  linked,
  OfficeFile,
  ownText,
} from './office.ts';

/** Shared strings and gaps let a small file stand for a huge table. */
const MAX_CHARACTERS = 64 * MIB;
const CELL_BORDER = ' | '.length;

interface Workbook {
  strings: string[];
  /** The number format of each cell style: its code, or a built-in's id. */
  formats: (string | number)[];
  date1904: boolean;
  /** Characters that the tables may still take. */
  room: number;
}

export async function* xlsxSheets(bytes: Uint8Array): AsyncGenerator<Section> {
  const file = await OfficeFile.open(bytes);
  const { root, links } = await file.main('workbook');
  const shared = (await file.xml(linked(links, 'sharedStrings'))) ?? '';
  const epoch = child(root, 'workbookPr')?.attributes.date1904;
  const book: Workbook = {
    strings: Array.from(itemsOf(shared, 'sst', 'si'), richText),
    formats: formatsOf(await file.part(linked(links, 'styles'))),
    date1904: epoch === '1' || epoch === 'true',
    room: MAX_CHARACTERS,
  };
  for (const sheet of children(child(root, 'sheets'))) {
    const { name, state = 'visible' } = sheet.attributes;
    const link = links.find(({ id }) => id === attribute(sheet, 'id'));
    const xml = await file.xml(link?.target);
    if (!xml) throw new Error(`the sheet ${name} is missing.`);
    yield {
      title: `Sheet ${name}${state === 'visible' ? '' : ' (hidden)'}`,
      markdown: sheetTable(xml, book),
    };
  }
}

/** Rows and columns with no value are left out; the rest keep their labels. */
function sheetTable(xml: string, book: Workbook): string {
  const rows = new Map<number, Map<number, string>>();
  const used = new Set<number>();
  let number = 0;
  for (const row of itemsOf(xml, 'sheetData', 'row')) {
    number = Number(row.attributes.r ?? number + 1);
    const values = valuesOf(row, book);
    if (values.size > 0) rows.set(number, values);
    for (const column of values.keys()) used.add(column);
  }
  if (rows.size === 0) return '';
  spend(book, rows.size * used.size * CELL_BORDER);
  const columns = [...used].sort((a, b) => a - b);
  return table([
    ['', ...columns.map(columnName)],
    ...[...rows].map(([label, values]) => [
      String(label),
      ...columns.map((column) => values.get(column) ?? ''),
    ]),
  ]);
}

function valuesOf(row: Element, book: Workbook): Map<number, string> {
  const values = new Map<number, string>();
  let column = 0;
  for (const cell of children(row, 'c')) {
    const letters = cell.attributes.r?.match(/^[A-Z]{1,3}/)?.[0];
    column = letters ? columnNumber(letters) : column + 1;
    const text = shown(cell, book);
    spend(book, text.length);
    if (text) values.set(column, text);
  }
  return values;
}

function spend(book: Workbook, characters: number): void {
  book.room -= characters;
  if (book.room >= 0) return;
  throw new UnsupportedDocument(
    `makes over ${MAX_CHARACTERS / MIB} MiB of tables.`,
  );
}

function shown(cell: Element, book: Workbook): string {
  const { t: type = 'n', s: style = 0 } = cell.attributes;
  if (type === 'inlineStr') return richText(child(cell, 'is'));
  const value = ownText(child(cell, 'v'));
  if (!value) {
    // A script that writes formulas does not work them out.
    const formula = ownText(child(cell, 'f'));
    return formula && `=${formula}`;
  }
  if (type === 's') return book.strings[Number(value)] ?? '';
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
  if (type !== 'n') return value;
  return formatNumber(Number(value), book.formats[Number(style)] ?? 0, book);
}

function formatNumber(
  value: number,
  format: string | number,
  { date1904 }: Workbook,
): string {
  // Excel keeps 15 digits; how many General shows depends on the column's width.
  const plain = String(Number(value.toPrecision(15)));
  if (format === 0 || format === 'General') return plain;
  try {
    return SSF.format(format, value, { date1904 }).trim() || plain;
  } catch {
    return plain;
  }
}

function formatsOf(styles?: Element): (string | number)[] {
  const codes = new Map(
    children(child(styles, 'numFmts')).map(({ attributes }) => [
      Number(attributes.numFmtId),
      // ssf takes unquoted Chinese, as in yyyy年m月, for a mistake.
      attributes.formatCode?.replace(
        /"[^"]*"|\[[^\]]*\]|[\\_*].|([\u0080-\uffff]+)/g,
        (all, bare) => (bare ? `"${bare}"` : all),
      ),
    ]),
  );
  return children(child(styles, 'cellXfs')).map(({ attributes }) => {
    const id = Number(attributes.numFmtId ?? 0);
    return codes.get(id) ?? localFormat(id) ?? id;
  });
}

/** These built-in formats follow the reader's region, so they are shown as ISO. */
function localFormat(id: number): string | undefined {
  if (id === 22) return 'yyyy-mm-dd hh:mm';
  if ((id >= 32 && id <= 35) || id === 55 || id === 56) return 'hh:mm:ss';
  const isDate = id === 14 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return isDate ? 'yyyy-mm-dd' : undefined;
}

function richText(item?: Element): string {
  return [item, ...children(item, 'r')]
    .map((run) => ownText(child(run, 't')))
    .join('')
    .replace(/_x([\dA-F]{4})_/g, (_, hex) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
}

function columnNumber(letters: string): number {
  return [...letters].reduce(
    (sum, one) => sum * 26 + one.charCodeAt(0) - 64,
    0,
  );
}

function columnName(number: number): string {
  if (number === 0) return '';
  const letter = String.fromCharCode(65 + ((number - 1) % 26));
  return columnName(Math.floor((number - 1) / 26)) + letter;
}
