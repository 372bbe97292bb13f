import { readFile, stat } from 'node:fs/promises';
import { decodeText } from '../../platform/text.ts';
import { checkSize, formatOf, MIB } from '../documents/formats.ts';
import { sectionsOf } from '../documents/index.ts';
import type { Chunk } from '../search/types.ts';
import { chunkText } from './chunk.ts';

const MAX_TEXT_MIB = 32;
const MARKDOWN = /\.(md|mdx|markdown|mdown|rmd|qmd)$/i;

/** A mark of the file's content. Throws if the file is not one to index. */
export async function fingerprint(path: string): Promise<string> {
  const format = formatOf(path);
  if (format === 'image') throw new Error('it is an image');
  if (format) checkSize(path, format);
  else if ((await stat(path)).size > MAX_TEXT_MIB * MIB)
    throw new Error(`it is over ${MAX_TEXT_MIB} MiB, the limit for text`);
  return Bun.hash(await readFile(path)).toString(36);
}

/** Throws if the file has no text. */
export async function readChunks(path: string): Promise<Chunk[]> {
  const format = formatOf(path);
  const chunks = await (format ? documentChunks(path) : textChunks(path));
  if (chunks.length > 0) return chunks;
  throw new Error(
    `it has no text${format === 'pdf' ? '; a scan needs OCR' : ''}`,
  );
}

async function textChunks(path: string): Promise<Chunk[]> {
  const { text } = await decodeText(await readFile(path));
  if (text.includes('\0')) throw new Error('it is binary');
  return chunkText(text, MARKDOWN.test(path) ? 'markdown' : 'plain').map(
    (one) => toChunk(one.text, one.headings, { line: one.line }),
  );
}

/** The lines of a converted document are not those of its file. */
async function documentChunks(path: string): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  for await (const { page, title, markdown } of sectionsOf(path)) {
    const above = title && !page ? [title] : [];
    for (const one of chunkText(markdown, page ? 'plain' : 'markdown')) {
      const headings = [...above, ...one.headings];
      chunks.push(toChunk(one.text, headings, page ? { page } : {}));
    }
  }
  return chunks;
}

function toChunk(text: string, headings: string[], meta: Chunk['meta']): Chunk {
  const heading = headings.join(' > ');
  return heading
    ? { text, context: heading, meta: { heading, ...meta } }
    : { text, meta };
}
