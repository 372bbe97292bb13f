import { indentOf, similarity } from '../../services/code/strings.ts';

/** What the user asked for, as far as it bears on where code may go. */
export interface Purpose {
  /** Only a fix, so a line that is like an old one is its correction. */
  isFix: boolean;
  /** The user spoke of replacing or removing, so old text may be lost. */
  mayDrop: boolean;
}

/** A whole file has this share of the old one's lines, and keeps this share. */
const WHOLE_LENGTH = 0.8;
const WHOLE_KEPT = 0.6;
const ALIKE = 0.6;
const RELATED = 0.45;
const MAX_COMPARED_LINES = 200;

/** Whether `code` is a new version of all of `text`. */
export function isWholeFile(
  text: string,
  code: string,
  { mayDrop }: Purpose,
): boolean {
  const [old = [], given = []] = [text, code].map((one) =>
    one
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
  if (given.length < old.length * WHOLE_LENGTH) return false;
  const same = new Set(given);
  const fresh = [...same.difference(new Set(old))].slice(0, MAX_COMPARED_LINES);
  const lost = old.filter((line) => !same.has(line));
  if (lost.length > MAX_COMPARED_LINES) return mayDrop;
  const unrelated = lost.filter(
    (line) => !fresh.some((one) => similarity(line, one) >= RELATED),
  );
  return mayDrop || unrelated.length <= old.length * (1 - WHOLE_KEPT);
}

/**
 * The file's new text, where `code` is all of it or some lines of it. Throws if
 * it is unclear where those belong.
 */
export function placeFragment(
  text: string,
  code: string,
  purpose: Purpose,
): string {
  if (isWholeFile(text, code, purpose)) return code;
  const lines = text.split('\n');
  const given = code
    .trimEnd()
    .replace(/^\s*\n/, '')
    .split('\n');
  const find = (
    wanted = '',
    from = 0,
    to = lines.length,
  ): number | undefined => {
    const at = closest(lines, wanted, from, to);
    // A line for another setting is an addition, however alike it looks.
    const isSameThing =
      purpose.isFix ||
      purpose.mayDrop ||
      keyOf(lines[at ?? 0]) === keyOf(wanted);
    return isSameThing ? at : undefined;
  };
  const first = find(given[0]);
  const last =
    given.length === 1 || first === undefined
      ? first
      : find(given.at(-1), first + 1, first + given.length * 2 + 1);
  if (first === undefined || last === undefined)
    throw new Error(
      'It is not clear where those lines belong. Give the whole function, or the whole file with its old lines too.',
    );
  const shift = indentOf(lines[first]).slice(indentOf(given[0]).length);
  const shifted = given.map((line) => line && shift + line);
  return lines.toSpliced(first, last - first + 1, ...shifted).join('\n');
}

function keyOf(line = ''): string | undefined {
  return /[\p{L}\p{N}_][\p{L}\p{N}_.-]*/u.exec(line)?.[0];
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
