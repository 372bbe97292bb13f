import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { decodeText } from '../../platform/text.ts';
import {
  checkSize,
  type DocumentFormat,
  explain,
  formatOf,
  type PageRange,
  type Section,
} from './formats.ts';

/** Converts a page or a sheet only when it is asked for. With `bytes`, `path` is only a name. */
export async function* sectionsOf(
  path: string,
  {
    pages = { first: 1, last: Infinity },
    bytes,
  }: { pages?: PageRange; bytes?: Uint8Array } = {},
): AsyncGenerator<Section> {
  const format = formatOf(path);
  if (!format || format === 'image') {
    throw new Error(
      `${basename(path)} is not a PDF, docx, xlsx, notebook or HTML file.`,
    );
  }
  checkSize(path, format, bytes?.length);
  const content = bytes ?? (await readFile(path));
  try {
    yield* await convert(format, content, pages);
  } catch (error) {
    throw explain(error, path, format);
  }
}

async function convert(
  format: Exclude<DocumentFormat, 'image'>,
  bytes: Uint8Array,
  pages: PageRange,
): Promise<AsyncIterable<Section> | Section[]> {
  switch (format) {
    case 'pdf':
      return (await import('./pdf.ts')).pdfPages(bytes, pages);
    case 'docx':
      return (await import('./docx.ts')).docxSections(bytes);
    case 'xlsx':
      return (await import('./xlsx.ts')).xlsxSheets(bytes);
    case 'notebook': {
      const { notebookCells } = await import('./notebook.ts');
      return notebookCells((await decodeText(bytes)).text);
    }
    case 'html': {
      const { htmlToMarkdown } = await import('./html.ts');
      const { text } = await decodeText(bytes);
      return [{ markdown: htmlToMarkdown(text) }];
    }
  }
}
