import { join } from 'node:path';
import { removeStored, writeBlob } from '../../services/storage/blobs.ts';
import { tryReadRecord } from '../../services/storage/records.ts';
import { namesOf } from './report.ts';
import type { Store } from './store.ts';

/** Their format is still the first. */
export const NOTICES = 'v1/notices';

/** On disk, since the undo may happen in another process. */
function noticeFile(store: Store, session: string): string {
  return join(store.dir, NOTICES, `${Bun.SHA1.hash(session, 'hex')}.json`);
}

export function leaveNotice(
  store: Store,
  session: string,
  paths: string[],
): void {
  if (paths.length === 0) return;
  const file = noticeFile(store, session);
  const all = new Set([...(tryReadRecord<string[]>(file) ?? []), ...paths]);
  writeBlob(file, JSON.stringify([...all]));
}

/** What the model has yet to hear of undos and redos. */
export function takeNotice(store: Store, session: string): string | undefined {
  const file = noticeFile(store, session);
  const paths = tryReadRecord<string[]>(file);
  if (!paths) return undefined;
  removeStored(file);
  return `The user undid earlier changes to: ${namesOf(paths)}. Read these again before relying on them, and do not redo the changes unless asked.`;
}
