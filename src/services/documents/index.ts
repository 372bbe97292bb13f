import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { decodeText } from '../../platform/text.ts';
import {
  checkSize,
  explain,
  type Format,
  formatOf,
  type PageRange,
  type Section,
} from './formats.ts';

export async function toMarkdown(
  path: string,
): Promise<{ sections: Section[] }> {
  return { sections: await Array.fromAsync(sectionsOf(path)) };
}

/** Converts a page or a sheet only when it is asked for. */
export async function* sectionsOf(
  path: string,
  pages: PageRange = { first: 1, last: Infinity },
): AsyncGenerator<Section> {
  const format = formatOf(path);
  if (!format || format === 'image') {
    throw new Error(
      `${basename(path)} is not a PDF, docx, xlsx, notebook or HTML file.`,
    );
  }
  await checkSize(path, format);
  const bytes = await readFile(path);
  try {
    yield* await convert(format, bytes, pages);
  } catch (error) {
    throw explain(error, path, format);
  }
}

async function convert(
  format: Exclude<Format, 'image'>,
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
