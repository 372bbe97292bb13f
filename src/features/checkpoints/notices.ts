import { join } from 'node:path';
import { removeStored, writeBlob } from '../../services/storage/blobs.ts';
import { tryReadRecord } from '../../services/storage/records.ts';
import { type Action, namesOf } from './report.ts';
import type { Store } from './store.ts';

const ACTIONS = ['undo', 'redo'] as const;
/** Their format is still the first. */
export const NOTICES = 'v1/notices';

/** On disk, since the undo may happen in another process. */
function noticeFile(store: Store, session: string, action: Action): string {
  const name =
    Bun.SHA1.hash(session, 'hex') + (action === 'redo' ? '.redo' : '');
  return join(store.dir, NOTICES, `${name}.json`);
}

function pathsIn(file: string): string[] {
  return tryReadRecord<string[]>(file) ?? [];
}

/** What happened to a path last is what the model hears. */
export function leaveNotice(
  store: Store,
  session: string,
  action: Action,
  paths: string[],
): void {
  if (paths.length === 0) return;
  const changed = new Set(paths);
  for (const one of ACTIONS) {
    const file = noticeFile(store, session, one);
    const others = pathsIn(file).filter((path) => !changed.has(path));
    const all = one === action ? [...others, ...paths] : others;
    if (all.length > 0) writeBlob(file, JSON.stringify(all));
    else removeStored(file);
  }
}

/** What the model has yet to hear of undos and redos. */
export function takeNotice(store: Store, session: string): string | undefined {
  const [undone, redone] = ACTIONS.map((action) => {
    const file = noticeFile(store, session, action);
    const paths = pathsIn(file);
    if (paths.length > 0) removeStored(file);
    return namesOf(paths);
  });
  return [
    undone &&
      `The user undid earlier changes to: ${undone}. Read these again before relying on them, and do not redo the changes unless asked.`,
    redone &&
      `The user took an undo back, so your changes to these are there again: ${redone}.`,
  ]
    .filter(Boolean)
    .join('\n');
}
