import { open, readdir, realpath } from 'node:fs/promises';
import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import { decodeChunks, readTextFile } from '../../platform/text.ts';
import { plural } from '../../protocol/words.ts';
import {
  isGrammar,
  languageOf,
  MAX_SOURCE_BYTES,
} from '../../services/code/languages.ts';
import { clip, lineEnd } from '../../services/code/strings.ts';
import { formatOf } from '../../services/documents/formats.ts';
import { MAX_LINE_LENGTH } from './damage.ts';
import { binaryError, MAX_EDIT_BYTES, newHasher } from './document.ts';
import type { ReadInput } from './inputs.ts';
import { mustExist } from './lookup.ts';
import { Page } from './page.ts';
import type { Target } from './target.ts';

const DEFAULT_LINES = 2000;
const CHUNK_BYTES = 1 << 20;
/** The most of a result that an outline may take. */
const OUTLINE_SHARE = 1 / 3;

/** How many lines or items there are, and a file's hash, if it was read to its end. */
interface Extent {
  total?: number;
  hash?: string;
}

export async function read(
  input: ReadInput,
  target: Target,
  context: ToolContext,
): Promise<string | ToolResult> {
  const stats = await mustExist(target);
  const first = input.offset || 1;
  const page = new Page(
    context.session.resultLimit,
    input.limit || DEFAULT_LINES,
  );
  const format = stats.isFile() && stats.size > 0 && formatOf(target.path);
  // HTML is source code to whoever may edit it.
  if (format && format !== 'html') {
    const { readDocument, readImage } = await import('./read-document.ts');
    return format === 'image'
      ? readImage(target, context)
      : readDocument(input, target, format, page, context.signal);
  }
  const noun = stats.isDirectory() ? 'item' : 'line';
  const { total, hash } = stats.isDirectory()
    ? await listFolder(target, first, page)
    : await readLines(target, first, page, context.signal);
  const isFirstPage = page.overflowed && first === 1 && !input.limit;
  const outline =
    isFirstPage && stats.isFile()
      ? await outlineOfRest(target, page, context.session.resultLimit)
      : '';
  const next = first + page.lines.length;
  if (hash && total !== undefined)
    target.seen.addLines(
      await realpath(target.path),
      hash,
      [first, next - 1],
      total,
    );
  if (total === 0) return `[${target.name} is empty]`;
  if (total !== undefined && first > total) {
    throw new Error(
      `offset is past the end: ${target.name} has ${plural(total, noun)}.`,
    );
  }
  const range = `${noun}s ${first}-${next - 1}${total ? ` of ${total}` : ''}`;
  const text = page.render(
    page.overflowed && `Showing ${range}. Read on with offset=${next}.`,
  );
  return outline ? `${text}\nOutline of the rest, by line:\n${outline}` : text;
}

/** What the file declares after `page`, which gives up lines to make room for it. */
async function outlineOfRest(
  { path, encoding }: Target,
  page: Page,
  resultLimit: number,
): Promise<string> {
  const grammar = languageOf(path);
  if (!isGrammar(grammar) || Bun.file(path).size > MAX_SOURCE_BYTES) return '';
  const { declarationsOf } = await import(
    '../../services/code/declarations.ts'
  );
  const { fileOutline, NOTE_CHARS } = await import(
    '../../services/code/outline-text.ts'
  );
  const all =
    (await declarationsOf(grammar, await readTextFile(path, encoding))) ?? [];
  if (all.length === 0) return '';
  const most = Math.floor(resultLimit * OUTLINE_SHARE);
  const room = Math.min(most, fileOutline(all, most).length + NOTE_CHARS);
  page.makeRoom(room);
  const rest = all.filter(({ endLine }) => endLine > page.lines.length);
  return fileOutline(rest, room);
}

async function listFolder(
  target: Target,
  first: number,
  page: Page,
): Promise<Extent> {
  const entries = await readdir(target.path, { withFileTypes: true });
  const names = entries.map(
    (entry) => entry.name + (entry.isDirectory() ? '/' : ''),
  );
  for (const name of names.sort().slice(first - 1)) if (!page.add(name)) break;
  return { total: names.length };
}

/**
 * Fills the page, and reads on to count the lines and to hash the file for
 * Write. A file too big for Write is left early, with no count.
 */
async function readLines(
  target: Target,
  first: number,
  page: Page,
  signal: AbortSignal,
): Promise<Extent> {
  const hasher = newHasher();
  const tooBigToWrite = Bun.file(target.path).size > MAX_EDIT_BYTES;
  const chunks = readChunks(target.path, (chunk) => {
    signal.throwIfAborted();
    if (!tooBigToWrite) hasher.update(chunk);
  });
  const lines = new LineCollector(first, page);
  let sniffed = false;
  for await (const text of decodeChunks(chunks, target.encoding)) {
    if (!sniffed && text.includes('\0')) throw binaryError(target);
    sniffed = true;
    lines.push(text);
    if (page.overflowed && tooBigToWrite) return {};
  }
  return { total: lines.end(), hash: hasher.digest('hex') };
}

/** Every chunk is the same buffer, filled anew. */
async function* readChunks(
  path: string,
  onChunk: (chunk: Uint8Array) => void,
): AsyncGenerator<Uint8Array> {
  await using file = await open(path);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, null);
    if (bytesRead === 0) return;
    const chunk = buffer.subarray(0, bytesRead);
    onChunk(chunk);
    yield chunk;
  }
}

/** Counts all lines, but holds only the start of those that the page shows. */
class LineCollector {
  #number = 1;
  #line = '';
  #midLine = false;

  constructor(
    private readonly first: number,
    private readonly page: Page,
  ) {}

  push(text: string): void {
    for (let start = 0; start < text.length; ) {
      const end = lineEnd(text, start);
      if (this.#wanted() && this.#line.length <= MAX_LINE_LENGTH + 1) {
        this.#line += text.slice(start, end);
      }
      this.#midLine = true;
      if (end < text.length) this.#finishLine();
      start = end + 1;
    }
  }

  /** Returns the number of lines. */
  end(): number {
    if (this.#midLine) this.#finishLine();
    return this.#number - 1;
  }

  #wanted(): boolean {
    return this.#number >= this.first && !this.page.overflowed;
  }

  #finishLine(): void {
    if (this.#wanted()) {
      const text = clip(this.#line.replace(/\r$/, ''), MAX_LINE_LENGTH);
      this.page.add(`${this.#number}\t${text}`);
    }
    this.#number++;
    this.#line = '';
    this.#midLine = false;
  }
}
