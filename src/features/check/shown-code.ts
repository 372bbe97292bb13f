import { languageNamed, languageOf } from '../../services/code/languages.ts';
import type { Block } from '../../services/code/markdown.ts';
import { looksLikePatch } from '../../services/code/patch.ts';
import { similarity } from '../../services/code/strings.ts';

const MAX_COMPARED_LINES = 2000;
const ALIKE = 0.75;

/**
 * Whether a block is another version of some of a file, rather than a
 * quotation. Where a change `isAsked` for, any new code in its language is.
 */
export function alters(
  { info, code }: Block,
  file: string,
  text: string,
  isAsked: boolean,
): boolean {
  const old = new Set(linesOf(text));
  if (info === 'diff' || looksLikePatch(code)) {
    const removed = linesOf(code.replace(/^[^-].*|^-/gm, ''));
    return isAsked || removed.some((line) => old.has(line));
  }
  const lines = linesOf(code);
  const fresh = lines.filter((line) => !old.has(line));
  const language = languageNamed(info);
  if (fresh.length === 0 || (language && language !== languageOf(file)))
    return false;
  if (fresh.length < lines.length || (isAsked && language)) return true;
  const near = old.values().take(MAX_COMPARED_LINES).toArray();
  return fresh
    .slice(0, 5)
    .some((line) => near.some((one) => similarity(line, one) > ALIKE));
}

/** Comments are left out, since an explanation adds them to what it quotes. */
function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) =>
      line
        .replace(/(^|\s)(#|\/\/)(\s.*|$)/, '')
        .trim()
        .slice(0, 200),
    )
    .filter((line) => /\w/.test(line));
}
