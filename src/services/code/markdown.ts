/** A fenced block in a model's reply. */
export interface Block {
  /** What follows the opening fence, such as a language. */
  info: string;
  code: string;
  /** Where its opening fence starts, and where its closing one ends. */
  start: number;
  end: number;
}

const FENCE = /^([ \t]*)(`{3,}|~{3,})([^`\n]*)$/gm;

/** The blocks that have been closed. */
export function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  let open: RegExpExecArray | undefined;
  for (const line of text.matchAll(FENCE)) {
    if (!open) {
      open = line;
      continue;
    }
    const [opening, indent = '', fence = '', info = ''] = open;
    const [closing, inner = '', mark = '', rest = ''] = line;
    if (
      !mark.startsWith(fence) ||
      rest.trim() ||
      inner.length > indent.length + 3
    )
      continue;
    const code = text.slice(open.index + opening.length + 1, line.index);
    blocks.push({
      info: info.trim(),
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
      start: open.index,
      end: line.index + closing.length,
    });
    open = undefined;
  }
  return blocks;
}

export function proseOf(text: string): string {
  const blocks = blocksIn(text);
  return [...blocks, { start: text.length }]
    .map(({ start }, at) => text.slice(blocks[at - 1]?.end, start))
    .join('');
}

const MAX_NAMES = 200;

/** The words of a text that could be paths. Chinese puts no space around one. */
export function pathsIn(text: string): string[] {
  const candidates = [
    /(?<![\w./\\-])[\w./\\-]{0,300}\.[A-Za-z]\w{0,9}(?![\w/])|\b(?:Makefile|Dockerfile)\b/g,
    /(?<![\p{L}\p{N}_./\\-])[\p{L}\p{N}_./\\-]{1,300}\.[A-Za-z]\w{0,9}(?![\w/])/gu,
  ].flatMap((pattern) => [...text.matchAll(pattern).take(MAX_NAMES)]);
  candidates.sort((a, b) => a.index - b.index);
  return [...new Set(candidates.map(([path]) => path))];
}
