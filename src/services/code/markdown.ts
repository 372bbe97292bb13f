/** A fenced block in a model's reply. */
export interface Block {
  /** What follows the opening fence, such as a language. */
  info: string;
  code: string;
  /** Where its opening fence starts, and where its closing one ends. */
  start: number;
  end: number;
}

const FENCED =
  /^(?<indent>[ \t]*)(?<fence>`{3,}|~{3,})(?<info>[^`\n]*)\n(?<code>.*?)^\k<indent> {0,3}\k<fence>[`~]*[ \t]*$/gms;

/** The blocks that have been closed. */
export function blocksIn(text: string): Block[] {
  return [...text.matchAll(FENCED)].map(({ 0: whole, index, groups }) => {
    const { indent = '', info = '', code = '' } = groups ?? {};
    return {
      info: info.trim(),
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
      start: index,
      end: index + whole.length,
    };
  });
}

export function proseOf(text: string): string {
  return text.replace(FENCED, '');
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
