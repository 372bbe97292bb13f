import { similarity } from '../../services/code/strings.ts';

/** A block with this share of a file's lines is taken for all of the file. */
const WHOLE = 0.8;
const ALIKE = 0.6;

/**
 * The file's new text, where `code` is all of it or some lines of it. Throws if
 * it is unclear where those belong.
 */
export function placeFragment(text: string, code: string): string {
  const lines = text.split('\n');
  const given = code.replace(/^\s*\n|\s+$/g, '').split('\n');
  const count = (all: string[]): number =>
    all.filter((line) => line.trim()).length;
  if (count(given) >= count(lines) * WHOLE) return code;

  const first = closest(lines, given[0] ?? '', 0, lines.length);
  const reach = (first ?? 0) + given.length * 2 + 1;
  const last =
    given.length === 1 || first === undefined
      ? first
      : closest(lines, given.at(-1) ?? '', first + 1, reach);
  if (first === undefined || last === undefined)
    throw new Error(
      'It is not clear where those lines belong. Give the whole function, or the whole file.',
    );
  const indentOf = (line = ''): string => /^\s*/.exec(line)?.[0] ?? '';
  const shift = indentOf(lines[first]).slice(indentOf(given[0]).length);
  const shifted = given.map((line) => line && shift + line);
  return lines.toSpliced(first, last - first + 1, ...shifted).join('\n');
}

/** The one line that is most like `wanted`. */
function closest(
  lines: string[],
  wanted: string,
  from: number,
  to: number,
): number | undefined {
  const [best, second] = lines
    .slice(from, to)
    .map((line, at) => ({
      at: from + at,
      score: similarity(line.trim(), wanted.trim()),
    }))
    .filter(({ score }) => score >= ALIKE)
    .sort((a, b) => b.score - a.score);
  return best?.score === second?.score ? undefined : best?.at;
}
