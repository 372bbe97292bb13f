import { codeBlock } from '../../protocol/words.ts';

/** The first row is the header. Short rows are not padded, as GFM allows. */
export function table(rows: string[][]): string {
  const [header, ...body] = rows;
  if (!header) return '';
  const length = rows.reduce((most, row) => Math.max(most, row.length), 0);
  return [
    Array.from({ length }, (_, at) => header[at] ?? ''),
    Array.from({ length }, () => '---'),
    ...body,
  ]
    .map((row) => `| ${row.map(escapeCell).join(' | ')} |`)
    .join('\n');
}

function escapeCell(text: string): string {
  return text.replaceAll('|', '\\|').replace(/[\r\n]+/g, '<br>');
}

export function fenced(text: string, language = ''): string {
  return codeBlock(text.replace(/\n$/, ''), language);
}
