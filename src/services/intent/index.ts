/**
 * What a prompt asks for, judged by its words. A wrong guess must stay cheap:
 * it decides only whether to verify work, never what is permitted.
 */
import { proseOf } from '../code/markdown.ts';
import {
  CHANGE,
  CLAIM,
  CLAIM_OF_FIX,
  FIX,
  NEGATION,
  NO_EDITS,
  QUESTION,
  REMOVAL,
  WELL_KNOWN,
} from './words.ts';

export interface Intent {
  /** Something that is broken is to be made to work. */
  fix: boolean;
  /** Files are to be changed, for a fix or otherwise. */
  change: boolean;
  /** A fix is all that it asks for. */
  onlyFix: boolean;
  /** Something is to be replaced or removed. */
  removal: boolean;
  /** It only asks to be told something. */
  question: boolean;
}

/** Requests stand at either end of a long prompt; between them is material. */
const END_CHARS = 4000;
const CLAUSE_END =
  /(?<=[.!?;,:])\s|(?<=[。！？；，：])|\n|\b(?:and|but|then|so)\b/;

export function intentOf(prompt: string): Intent {
  const all = clausesOf(prompt).map(withoutCode);
  const asks = (verb: RegExp): boolean =>
    all.some((one) => affirms(one, verb) && !QUESTION.test(one)) &&
    !isOnlyTalk();
  const isOnlyTalk = (): boolean => all.some((one) => NO_EDITS.test(one));
  const fix = asks(FIX);
  // Each pattern is slow to compile, and most turns need only some.
  return {
    fix,
    get change() {
      return fix || asks(CHANGE);
    },
    get onlyFix() {
      return fix && !asks(CHANGE);
    },
    get removal() {
      return asks(REMOVAL);
    },
    get question() {
      const isAsking =
        isOnlyTalk() ||
        all.some((one) => QUESTION.test(one)) ||
        /[?？؟]\s*$/.test(prompt.slice(-100));
      return isAsking && !this.change;
    },
  };
}

/** Whether a reply says that its writer has changed something. */
export function claimsChange(
  reply: string,
  { fix }: Pick<Intent, 'fix'> = { fix: false },
): boolean {
  return clausesOf(reply)
    .map(withoutCode)
    .some((one) => affirms(one, CLAIM) || (fix && affirms(one, CLAIM_OF_FIX)));
}

/** Whether a text is in a language of which only some words, or none, are known. */
export function isForeign(text: string): boolean {
  const prose = withoutCode(proseOf(text.slice(0, END_CHARS)));
  return /[^\0-\x7f]|\w\w+\W+\w\w/.test(prose) && !WELL_KNOWN.test(prose);
}

/** A text's clauses, less fenced blocks and quoted lines. Inline code stays whole. */
export function clausesOf(text: string): string[] {
  const ends =
    text.length > 2 * END_CHARS
      ? `${text.slice(0, END_CHARS)}\n${text.slice(-END_CHARS)}`
      : text;
  const clauses = [''];
  for (const piece of proseOf(ends)
    .replace(/^>.*/gm, '')
    .split(/(`[^`\n]+`)/)) {
    const [first, ...rest] = piece.startsWith('`')
      ? [piece]
      : piece.split(CLAUSE_END);
    clauses.push(`${clauses.pop()}${first}`, ...rest);
  }
  return clauses.map((one) => one.trim()).filter(Boolean);
}

/** A name in code, such as `fix.py`, says nothing. */
function withoutCode(clause: string): string {
  return clause.replace(/`[^`]+`|[\w-]*[./_][\w./-]*\w/g, 'X');
}

function affirms(clause: string, verb: RegExp): boolean {
  const found = verb.exec(clause);
  return (
    !!found && !NEGATION.test(clause.slice(0, found.index + found[0].length))
  );
}
