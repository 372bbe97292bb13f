import { REDACTED, type Redact } from './redact.ts';

const NAME =
  'password|passwd|passphrase|pwd|secret|token|(?:api|access|private|secret)[ _-]?key|密码|口令|密钥|令牌';
const SHAPES: readonly RegExp[] = [
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|AIza)[\w-]{16,}/,
  /\bA[KS]IA[A-Z\d]{16}\b/,
  /\beyJ[\w-]{8,}\.[\w-]{8,}/,
  /:\/\/[^\s/:@]*:[^\s/@]+@/,
  /\bBearer\s+(?=\S*\d)[\w.~+/-]{12,}/i,
  // An assignment, unless its value only names a variable or a placeholder.
  new RegExp(
    `(?:${NAME})["'\`]?\\s*[:=：]\\s*["'\`]?(?![$<{%])[!#-&(-_a-~]{4,}`,
    'i',
  ),
  // In a sentence, a value with a digit or a symbol, or in quotes.
  new RegExp(
    `(?:${NAME})(?:\\s+(?:for|of)(?:\\s+\\S+){1,3})?\\s*(?:is|是|为)\\s*(?:["'][^\\s"']+["']|(?=[!-~]*[\\d!@#*])[!-~]{4,})`,
    'i',
  ),
  /\b(?:password|passphrase) is [\w-]+(?:[.,;]|$)/i,
  // A long run that mixes both cases with several digits.
  /\b(?=\w*[a-z])(?=\w*[A-Z])(?=(?:[A-Za-z_]*\d){3})\w{24,}/,
];

export function looksSecret(text: string, redact: Redact): boolean {
  return (
    redact(text).includes(REDACTED) || SHAPES.some((shape) => shape.test(text))
  );
}
