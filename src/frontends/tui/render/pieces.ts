import { head } from '../../../platform/clip.ts';

/** A piece ends between two blocks after this many characters… */
const ENOUGH = 4000;
/** …and wherever it stands after this many. */
const MOST = 12_000;
const FENCE = /^ *(`{3,}(?=[^`]*$)|~{3,})(.{0,40})/;

/** A stretch of Markdown that can be drawn without the rest. */
export interface MarkdownPiece {
  length: number;
  /** The opening line of the fence that is still open at its end. */
  fence?: string;
}

/** The first piece of `text`, which starts inside `fence`. All, if it is short. */
export function firstPiece(
  text: string,
  fence: string | undefined,
): MarkdownPiece {
  const lines = head(text, MOST).split(/(?<=\n)/);
  if (text.length > MOST && lines.length > 1) lines.pop();
  let length = 0;
  let afterBlank = false;
  for (const line of lines) {
    if (length >= ENOUGH && !fence && afterBlank && /^\S/.test(line)) break;
    fence = fenceAfter(line, fence);
    afterBlank = !line.trim();
    length += line.length;
  }
  // One character, with its accents, can be longer than a piece.
  return { length: length || Math.min(text.length, MOST), fence };
}

function fenceAfter(
  line: string,
  open: string | undefined,
): string | undefined {
  const [, marks, language = ''] = FENCE.exec(line) ?? [];
  if (!marks) return open;
  if (!open) return marks + language;
  const closes =
    !language.trim() && marks.startsWith(FENCE.exec(open)?.[1] ?? '');
  return closes ? undefined : open;
}
