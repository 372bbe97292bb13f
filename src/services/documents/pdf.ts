import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { embeddedPath } from '../../platform/embedded.ts';
import {
  MIB,
  type PageRange,
  type Section,
  UnsupportedDocument,
} from './formats.ts';
import { annotationLines } from './pdf-form.ts';

type PdfJs = typeof import('unpdf/pdfjs');
type Pdf = Awaited<ReturnType<PdfJs['getDocument']>['promise']>;

const MAX_CHARACTERS = 64 * MIB;

/** A page with no text, such as a scan, has empty Markdown. */
export async function* pdfPages(
  bytes: Uint8Array,
  { first, last }: PageRange,
): AsyncGenerator<Section> {
  const task = (await loadPdfJs()).getDocument({
    // pdf.js refuses a Buffer.
    data: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length),
    BinaryDataFactory: CharacterMaps,
    useWorkerFetch: false,
    // Its warnings would go to stdout.
    verbosity: 0,
  });
  try {
    const pdf = await task.promise;
    const total = pdf.numPages;
    if (first > total) throw new UnsupportedDocument(`ends at page ${total}.`);
    let characters = 0;
    for (let page = first; page <= Math.min(last, total); page++) {
      const markdown = await textOf(pdf, page);
      characters += markdown.length;
      if (characters > MAX_CHARACTERS) {
        throw new UnsupportedDocument(
          `has over ${MAX_CHARACTERS / MIB} MiB of text.`,
        );
      }
      yield { page, title: `Page ${page} of ${total}`, markdown };
    }
  } catch (error) {
    if ((error as Error).name !== 'PasswordException') throw error;
    throw new UnsupportedDocument(
      'is encrypted. It takes a copy without the password.',
    );
  } finally {
    await task.destroy();
  }
}

async function textOf(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  const annotations = await page.getAnnotations();
  page.cleanup();
  const text = items
    .map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''))
    .join('')
    .trim();
  if (annotations.length === 0) return text;
  const placed = items.flatMap((item) =>
    'str' in item
      ? { text: item.str, x: item.transform[4], y: item.transform[5] }
      : [],
  );
  const lines = annotationLines(annotations, placed);
  if (lines.length === 0) return text;
  return `${text}\n\nForm fields and notes:\n${lines.join('\n')}`.trim();
}

/** The executable holds pdf.js as source: its bytecode would take megabytes. */
function loadPdfJs(): Promise<PdfJs> {
  const specifier = Bun.isStandaloneExecutable
    ? embeddedPath('pdf/pdfjs.mjs')
    : 'unpdf/pdfjs';
  return import(specifier);
}

/** Without them, Chinese, Japanese and Korean in fonts not embedded is lost. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const folder = Bun.isStandaloneExecutable
      ? embeddedPath('pdf/cmaps')
      : fileURLToPath(
          new URL('cmaps', import.meta.resolve('pdfjs-dist/package.json')),
        );
    return new Uint8Array(await readFile(join(folder, basename(filename))));
  }
}
