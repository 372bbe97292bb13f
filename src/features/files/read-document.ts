import { readFile, realpath } from 'node:fs/promises';
import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import { plural } from '../../protocol/words.ts';
import type {
  DocumentFormat,
  PageRange,
  Section,
} from '../../services/documents/formats.ts';
import { isKnownTextOnly, loadImage } from '../../services/documents/image.ts';
import { sectionsOf } from '../../services/documents/index.ts';
import { newHasher } from './document.ts';
import type { ReadInput } from './inputs.ts';
import type { Page } from './page.ts';
import type { Target } from './target.ts';

/** A paragraph is one line, so long lines are folded and not cut. */
const FOLDED_LINE = /[^\n]{1,1000}(?= |$)|[^\n]{1,1000}|^$/gu;
const NO_TEXT =
  '[No text on this page: it is blank or scanned. A scan needs OCR, or to be saved as an image and Read.]';

export async function readImage(
  target: Target,
  { session }: ToolContext,
): Promise<ToolResult> {
  if (isKnownTextOnly(session.model.name)) {
    throw new Error(
      `${target.name} is an image, and ${session.model.name} takes text only. Tell the user that it needs a model with vision.`,
    );
  }
  const { part, caption } = await loadImage(target.path);
  return {
    content: [{ type: 'text', text: `[${target.name}: ${caption}]` }, part],
  };
}

/** `offset` and `limit` count lines of the Markdown, from the first of `pages`. */
export async function readDocument(
  input: ReadInput,
  target: Target,
  format: DocumentFormat,
  page: Page,
  signal: AbortSignal,
): Promise<string> {
  const range = parsePages(format === 'pdf' ? input.pages : undefined);
  const first = input.offset || 1;
  let number = 0;
  let more: string | false = false;
  for await (const section of sectionsOf(target.path, { pages: range })) {
    signal.throwIfAborted();
    const before = number;
    for (const line of linesOf(section)) {
      if (++number >= first && !page.add(line)) break;
    }
    if (!page.overflowed) continue;
    // By page, so that the next call need not convert the earlier ones again.
    const last = Number.isFinite(range.last) ? range.last : '';
    more = section.page
      ? `Read on with pages="${section.page}-${last}" offset=${number - before}.`
      : `Read on with offset=${number}.`;
    break;
  }
  if (format === 'notebook') await markSeen(target);
  if (number === 0) return `[${target.name} is empty]`;
  if (first > number) {
    throw new Error(
      `offset is past the end: there are ${plural(number, 'line')}.`,
    );
  }
  return page.render(more);
}

/** A notebook is a text file too, which Write may replace once it is read. */
async function markSeen({ path, seen }: Target): Promise<void> {
  const hasher = newHasher().update(await readFile(path));
  seen.set(await realpath(path), hasher.digest('hex'));
}

function* linesOf({ page, title, markdown }: Section): Generator<string> {
  if (title) yield `## ${title}`;
  const text = markdown || (page ? NO_TEXT : '[empty]');
  for (const line of text.split(/\r?\n/)) yield* line.match(FOLDED_LINE) ?? [];
}

function parsePages(pages: string | undefined): PageRange {
  const [, from, dash, to] =
    /^(\d+)\s*(-)?\s*(\d*)$/.exec(pages?.trim() || '1-') ?? [];
  const first = Number(from);
  const last = dash ? Number(to || Infinity) : Number(to ? Number.NaN : from);
  if (first >= 1 && last >= first) return { first, last };
  throw new Error('pages must be like "3", "3-5" or "3-", counted from 1.');
}
