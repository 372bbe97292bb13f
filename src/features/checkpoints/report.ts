import { head, printable } from '../../platform/clip.ts';
import type { Failure } from './restore.ts';

const MAX_NAMES = 20;

export interface UndoReport {
  ok: boolean;
  /** The prompts of the turns that were undone, newest first. */
  turns: string[];
  restored: string[];
  removed: string[];
  /** Changed since the turn, and left alone. */
  kept: string[];
  failed: Failure[];
  /** Whether `failed` is off the record, so that older turns can be undone. */
  gaveUp: boolean;
  uncovered: string[];
  /** The folder with copies of what the undo replaced. */
  backup: string | null;
}

export function namesOf(paths: string[]): string {
  const names = paths
    .slice(0, MAX_NAMES)
    .map((path) => (/[\p{Cc},]/u.test(path) ? JSON.stringify(path) : path));
  const more = paths.length - names.length;
  return printable(names.join(', ')) + (more > 0 ? ` and ${more} more` : '');
}

export function titleOf(prompt: string): string {
  return head(printable(prompt).replace(/\s+/g, ' '), 70);
}

export function describe(report: UndoReport): string {
  if (report.turns.length === 0) return 'Nothing to undo.';
  const line = (label: string, paths: string[]): string =>
    paths.length > 0 ? `${label}: ${namesOf(paths)}` : '';
  return [
    ...report.turns.map(
      (prompt) => `${report.ok ? 'Undid' : 'Did not fully undo'} "${prompt}".`,
    ),
    line('Restored', report.restored),
    line('Removed', report.removed),
    line('Changed since, so kept', report.kept),
    line('Not covered, so not restored', report.uncovered),
    ...report.failed
      .slice(0, MAX_NAMES)
      .map(
        ({ path, reason }) =>
          `Could not restore ${namesOf([path])}: ${printable(reason)}`,
      ),
    report.failed.length > 0 &&
      (report.gaveUp
        ? 'The next undo goes further back. What could be had of those files is in the folder below, as unrestored-*.'
        : 'Mend that and undo again, or pass over those files: minicode undo --force'),
    !report.ok &&
      report.kept.length > 0 &&
      'To restore the kept files too, run: minicode undo --force',
    report.backup && `What was replaced is in ${report.backup}`,
  ]
    .filter(Boolean)
    .join('\n');
}
