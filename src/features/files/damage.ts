/** Refuses the slips by which a model saves what it only meant to refer to. */
import { languageOf } from '../../services/code/languages.ts';
import { CUT_MARK } from '../../services/code/strings.ts';

const COMMENT =
  /^(?:\/\/+|#+|\/\*+|\{\/\*|<!--|--|;+)\s*(.*?)\s*(?:\*\/\}?|-->)?$/;
const ELLIPSIS = /^[([]?(?:\.{3}|…)|(?:\.{3}|…)[)\]]?$/;
const OMISSION =
  /\b(?:rest|remainder) of (?:the |this |your )?\w+|\b(?:existing|remaining|other|previous|original) (?:\w+ )?(?:code|functions|methods|content|lines|tests)|\b(?:unchanged|omitted|(?:remains?|stays?) the same|same as (?:before|above))\b|不变|省略|其余|其他代码/i;
/** Without an ellipsis, only a comment that says no more than this is one. */
const PLAIN_OMISSION =
  /^[([]?(?:the )?(?:rest of|remainder of|existing|remaining|other|previous|keep (?:the )?existing)\b.{0,40}\b(?:unchanged|omitted|the same|as is|as before)[.)\]]*$|^[([]?(?:the )?(?:rest of (?:the |your )?|(?:existing|remaining) )(?:file|code|functions|methods)(?: (?:goes )?here)?[.)\]]*$|^其[余他].{0,12}(?:不变|省略)/i;
const LINE_NUMBER = /^ *(\d+)(?:\t|→|$)/;
/** Fewer lines than this may be dropped on purpose beside such a comment. */
const MIN_LOST_LINES = 2;

/** Read shows no more of a line than this. */
export const MAX_LINE_LENGTH = 2000;
/** Lines that begin alike for this long are versions of one line. */
const SAME_START = 200;

/** A model that writes a whole file back copies a long line only as far as it was shown. */
export function refuseCutLines(before: string, after: string): void {
  const long = before.split('\n').filter((one) => one.length > MAX_LINE_LENGTH);
  if (long.length === 0) return;
  const [old, now] = [linesOf(before), linesOf(after)];
  const lost = new Set(
    long
      .map((line) => line.trim())
      .filter((line) => !now.has(line))
      .map((line) => line.slice(0, SAME_START)),
  );
  const isCut = (line: string): boolean =>
    lost.has(line.slice(0, SAME_START)) &&
    (line.length <= MAX_LINE_LENGTH || line.includes(CUT_MARK));
  if (now.difference(old).values().some(isCut))
    throw new Error(
      `Nothing was saved: Read shows only the first ${MAX_LINE_LENGTH} characters of a line, and Write would drop the rest of it. Use Edit.`,
    );
}

/** `before` and `after` are the text that is replaced, and its replacement. */
export function refuseDamage(
  name: string,
  before: string,
  after: string,
): void {
  const placeholder = placeholderIn(before, after);
  if (placeholder) {
    throw new Error(
      `Nothing was saved: "${placeholder}" would stand in place of the code that it refers to. Write that code out in full, or use Edit on only the lines that change.`,
    );
  }
  if (
    isNumbered(after) &&
    !isNumbered(before) &&
    meantAsText(name, before, after)
  ) {
    throw new Error(
      'Nothing was saved: the lines start with the numbers that Read shows, which are not part of the file. Send the text without them.',
    );
  }
}

function placeholderIn(before: string, after: string): string | undefined {
  if (!before) return undefined;
  const kept = linesOf(after);
  const suspects = [...kept].filter(isPlaceholder);
  if (suspects.length === 0) return undefined;
  const old = linesOf(before);
  const lost = old.difference(kept).size;
  return lost >= MIN_LOST_LINES
    ? suspects.find((line) => !old.has(line))
    : undefined;
}

function isPlaceholder(line: string): boolean {
  if (line.length > 120) return false;
  const comment = COMMENT.exec(line)?.[1];
  const words = comment ?? line;
  if (!ELLIPSIS.test(words))
    return comment !== undefined && PLAIN_OMISSION.test(comment);
  // In any language, a comment with an ellipsis at both ends leaves something out.
  const opens = /^[([]?(?:\.{3}|…)/.test(words);
  return comment === undefined
    ? opens && /\s/.test(words) && OMISSION.test(words)
    : (opens && /(?:\.{3}|…)[)\]]?$/.test(words)) || OMISSION.test(words);
}

function linesOf(text: string): Set<string> {
  return new Set(
    text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
}

/** Whether nearly every line starts with a number that is no lower than the last. */
function isNumbered(text: string): boolean {
  const lines = text.split('\n', 50).filter((line) => line.trim());
  const numbers = lines
    .flatMap((line) => LINE_NUMBER.exec(line)?.[1] ?? [])
    .map(Number);
  return (
    numbers.length >= Math.max(2, lines.length * 0.8) &&
    lines.some((line) => /\d[\t→]/.test(line)) &&
    numbers.every((number, at) => number >= (numbers[at - 1] ?? 0))
  );
}

/** A table may well number its rows, but not code, nor text that had no numbers. */
function meantAsText(name: string, before: string, after: string): boolean {
  if (languageOf(name)) return true;
  const unnumbered = linesOf(after.replace(new RegExp(LINE_NUMBER, 'gm'), ''));
  return (
    !/\.[ct]sv$/i.test(name) && !unnumbered.isDisjointFrom(linesOf(before))
  );
}
