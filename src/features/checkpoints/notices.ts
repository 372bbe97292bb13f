import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesOf } from './report.ts';
import { readJson, type Store } from './store.ts';

/** On disk, since the undo may happen in another process. */
function noticeFile(store: Store, session: string): string {
  return join(store.dir, 'notices', `${Bun.SHA1.hash(session, 'hex')}.json`);
}

export function leaveNotice(
  store: Store,
  session: string,
  paths: string[],
): void {
  if (paths.length === 0) return;
  const file = noticeFile(store, session);
  store.write(
    file,
    JSON.stringify([
      ...new Set([...(readJson<string[]>(file) ?? []), ...paths]),
    ]),
  );
}

/** What the model has yet to hear of undos. */
export function takeNotice(store: Store, session: string): string | undefined {
  const file = noticeFile(store, session);
  const paths = readJson<string[]>(file);
  if (!paths) return undefined;
  rmSync(file, { force: true });
  return `The user undid earlier changes to: ${namesOf(paths)}. Read these again before relying on them, and do not redo the changes unless asked.`;
}
