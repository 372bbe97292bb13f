import { head, printable } from '../../platform/clip.ts';
import type { AuditEvent } from '../../services/audit/trail.ts';
import type { Plan } from './plan.ts';
import type { Failure } from './restore.ts';
import { gitFolderOf } from './state.ts';
import type { Undoable } from './undo.ts';

const MAX_NAMES = 20;

export type Action = 'undo' | 'redo';

export interface UndoReport {
  ok: boolean;
  /** The prompts of the turns that were undone, newest first. */
  turns: string[];
  restored: string[];
  removed: string[];
  /** Changed since the turn, and left alone. */
  kept: string[];
  /** Left alone, because no other copy of them could be kept. */
  spared: string[];
  /** Generated folders, new repositories, and new folders that are not empty. */
  stays: string[];
  failed: Failure[];
  /** Whether `failed` is off the record, so that older turns can be undone. */
  gaveUp: boolean;
  /** Changed by the turn, and there is no copy of them. */
  uncovered: string[];
  /** The turn may have changed more than was recorded. */
  incomplete: boolean;
  /** What became of branches and commits. */
  git: string[];
  /** The folder with copies of what the undo replaced. */
  backup: string | null;
}

export const NOTHING: UndoReport = {
  ok: true,
  turns: [],
  restored: [],
  removed: [],
  kept: [],
  spared: [],
  stays: [],
  failed: [],
  gaveUp: false,
  uncovered: [],
  incomplete: false,
  git: [],
  backup: null,
};

/** A repository's many files count as one name. */
export function namesOf(paths: string[]): string {
  const all = [...new Set(paths.map((path) => gitFolderOf(path) ?? path))];
  const names = all
    .slice(0, MAX_NAMES)
    .map((path) => (/[\p{Cc},]/u.test(path) ? JSON.stringify(path) : path));
  const more = all.length - names.length;
  return printable(names.join(', ')) + (more > 0 ? ` and ${more} more` : '');
}

export function titleOf(prompt: string): string {
  return head(printable(prompt).replace(/\s+/g, ' '), 70);
}

/** What an undo or a redo is about to do. */
export function preview(plan: Plan, { turns, refs }: Undoable): string {
  const paths = (isRemoval: boolean): string[] =>
    plan.steps
      .filter(
        ({ before, quiet }) =>
          !quiet && (before.kind === 'absent') === isRemoval,
      )
      .map(({ path }) => path);
  return lines(
    line('Will restore', paths(false)),
    line('Will remove', paths(true)),
    line('Changed since by you or another session', plan.conflicts),
    line('No copy, so not restored', [
      ...plan.lost,
      ...turns.flatMap(({ uncovered }) => uncovered),
    ]),
    line('Possibly the only copy, so left as it is', plan.spared),
    line(
      'Will put back in git',
      refs.flatMap(({ name, forward }) => (forward ? [] : name)),
    ),
  );
}

export function describe(report: UndoReport, action: Action = 'undo'): string {
  const { ok, turns, failed } = report;
  if (turns.length === 0)
    return action === 'undo' ? 'Nothing to undo.' : 'Nothing to redo.';
  const headline = (prompt: string): string => {
    if (action === 'undo')
      return ok ? `Undid "${prompt}".` : `Did not fully undo "${prompt}".`;
    return ok ? `Redid "${prompt}".` : `Did not fully redo "${prompt}".`;
  };
  return lines(
    ...turns.map((prompt) => headline(prompt || '…')),
    report.incomplete &&
      'No full checkpoint could be saved for it, so other changes of it may remain. The next undo goes further back.',
    line('Restored', report.restored),
    line('Removed', report.removed),
    line('Changed since, so kept', report.kept),
    line('No copy, so not restored', report.uncovered),
    line('Possibly the only copy, so left as it is', report.spared),
    line('Folders left as they are', report.stays),
    ...report.git.map(printable),
    ...failed
      .slice(0, MAX_NAMES)
      .map(
        ({ path, reason }) =>
          `Could not restore ${namesOf([path])}: ${printable(reason)}`,
      ),
    failed.length > 0 &&
      (report.gaveUp
        ? 'What could be had of those files is in the folder below, as unrestored-*.'
        : `Mend that and try again, or pass over those files: minicode ${action} --force`),
    !ok &&
      report.kept.length > 0 &&
      `To restore the kept files too, run: minicode ${action} --force`,
    report.backup && `What was replaced is in ${report.backup}`,
  );
}

export function auditEventOf(report: UndoReport, event: Action): AuditEvent {
  const files = [...report.restored, ...report.removed];
  return { event, source: 'user', files, ok: report.ok };
}

function line(label: string, paths: string[]): string {
  return paths.length > 0 ? `${label}: ${namesOf(paths)}` : '';
}

function lines(...all: (string | false | null)[]): string {
  return all.filter(Boolean).join('\n');
}
