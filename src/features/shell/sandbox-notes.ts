import type { Session } from '../../agent/session.ts';

/** How programs word a refused write, read or connection. */
const REFUSAL =
  /permission denied|operation not permitted|read-only file system|network is unreachable|could(?: not|n't) (?:resolve|connect|write index)|failed to connect|connection refused|name resolution|\b(?:EACCES|EPERM|EROFS|ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b/i;

export const BLOCKED =
  '\n[The sandbox may have stopped this: it allows writes only in the project and $TMPDIR, and in .git only if the command line itself runs git, as in `git status && SCRIPT`. There is no network and there are no credentials. If the command needs more, retry with unsandboxed: true, which asks the user.]';

export function looksBlocked(output: string): boolean {
  return REFUSAL.test(output);
}

/** Tells the user of what was put back, and returns the same for the model. */
export function announceUndone(paths: string[], session: Session): string {
  if (paths.length === 0) return '';
  const more = paths.length > 5 ? ` and ${paths.length - 5} more` : '';
  const text = `The sandbox undid changes to protected files (${paths.slice(0, 5).join(', ')}${more}). Copies are in ${session.outputDir}/undone.`;
  session.emit({ type: 'notice', level: 'warning', text });
  return `\n[${text} To change them, retry with unsandboxed: true, which asks the user.]`;
}
