/** The editor folds a longer paste, so its start cannot be seen. */
const LONGEST_VISIBLE = 1000;

/**
 * Spells `!COMMAND` as its slash command. Only one short line counts, since
 * pasted Markdown, Fortran and minified scripts start with `!` too.
 */
export function expandShellLine(draft: string): string {
  if (draft.includes('\n') || draft.length > LONGEST_VISIBLE) return draft;
  return draft.replace(/^!(?!\[\S)/, '/shell ');
}
