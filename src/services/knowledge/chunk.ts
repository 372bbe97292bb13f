import { type Block, blocksOf, type Syntax } from './blocks.ts';

/** About 500 English words, or 1,000 Chinese characters. */
export const MAX_CHUNK_BYTES = 3000;

/** Where to cut what is too long, best first. Each keeps every character. */
const CUTS = [
  /(?<=\n\n)(?!\n)/,
  /(?<=\n)/,
  /(?<=[.!?] |[。！？；])/,
  /(?<=\s)/,
  // A character takes at most four bytes.
  new RegExp(`(.{${MAX_CHUNK_BYTES / 4}})`, 'su'),
];

interface Passage {
  text: string;
  /** Of its first character, counted from 1. */
  line: number;
  /** The headings that it lies under, outermost first. */
  headings: string[];
}

interface Part {
  headings: string[];
  blocks: string[];
}

/** Cuts text along its structure. Only white space between passages is lost. */
export function chunkText(text: string, syntax: Syntax): Passage[] {
  const blocks = blocksOf(text.replace(/\r\n?/g, '\n'), syntax);
  const passages: Passage[] = [];
  let line = 1;
  for (const { headings, blocks: texts } of partsOf(blocks)) {
    for (const piece of fill(texts.flatMap((one) => cut(one)))) {
      const indent = piece.length - piece.trimStart().length;
      const start = piece.lastIndexOf('\n', indent) + 1;
      if (indent < piece.length) {
        passages.push({
          text: piece.slice(start).trimEnd(),
          line: line + countLines(piece.slice(0, start)),
          headings,
        });
      }
      line += countLines(piece);
    }
  }
  return passages;
}

/** One part for each heading. A heading with no text joins the one below it. */
function partsOf(blocks: Block[]): Part[] {
  let part: Part = { headings: [], blocks: [] };
  const parts = [part];
  let path: NonNullable<Block['heading']>[] = [];
  let hasBody = false;
  for (const { text, heading } of blocks) {
    if (heading) {
      if (hasBody) {
        part = { headings: [], blocks: [] };
        parts.push(part);
      }
      path = [...path.filter(({ level }) => level < heading.level), heading];
      part.headings = path.map(({ title }) => title).filter(Boolean);
    }
    hasBody = !heading;
    part.blocks.push(text);
  }
  return parts;
}

function cut(text: string, depth = 0): string[] {
  const at = CUTS[depth];
  if (!at || Buffer.byteLength(text) <= MAX_CHUNK_BYTES) return [text];
  return text.split(at).flatMap((piece) => cut(piece, depth + 1));
}

/** Joins neighbours for as long as they fit. */
function* fill(pieces: string[]): Generator<string> {
  let text = '';
  let bytes = 0;
  for (const piece of pieces) {
    const size = Buffer.byteLength(piece);
    if (bytes + size > MAX_CHUNK_BYTES) {
      yield text;
      text = '';
      bytes = 0;
    }
    text += piece;
    bytes += size;
  }
  yield text;
}

function countLines(text: string): number {
  return text.split('\n').length - 1;
}
