import { resolve } from 'node:path';
import { compare, sortedByPath } from './compare.ts';
import { isTemporary } from './copies.ts';
import { Pace } from './pace.ts';
import { sortOutGit } from './repositories.ts';
import { Scan } from './scan.ts';
import type { Snapshot } from './snapshot.ts';
import {
  childPath,
  type FileChange,
  identityOf,
  isSame,
  parentsOf,
  statOf,
} from './state.ts';
import type { Store, TurnRecord } from './store.ts';
import { loadVersion1Snapshot } from './version-1.ts';

/** A running turn touches its record this often. */
export const HEARTBEAT_MS = 500;
/** So much of what a turn changed is copied out of git, in case `.git` goes later. */
const MAX_BYTES_FROM_GIT = 32 << 20;

/** Works out what an open turn has changed, between the two snapshots. */
export async function closeTurn(
  store: Store,
  { open, ...turn }: TurnRecord,
  snapshots: [start: Snapshot, end: Snapshot],
): Promise<TurnRecord> {
  const edits = new Map(open?.edits);
  const files = await compare(store.root, snapshots, edits, new Pace());
  const git = open?.repositories
    ? await sortOutGit(store, files.changes, open.repositories)
    : { changes: files.changes, refs: [], created: [] };
  const changes = sortedByPath(git.changes);
  await makeLasting(store, changes);
  const stays = [...files.generated, ...git.created].map((one) => `${one}/`);
  return {
    ...turn,
    changes,
    refs: git.refs,
    uncovered: files.uncovered,
    stays,
  };
}

/** History that only the temp folder still holds has to outlive this process. */
async function makeLasting(
  { copies, blobs }: Store,
  changes: FileChange[],
): Promise<void> {
  const present = new Set(
    changes.map(({ after }) => after.kind === 'file' && identityOf(after)),
  );
  let room = MAX_BYTES_FROM_GIT;
  const chosen = changes.flatMap((change) => {
    const { before } = change;
    if (before.kind !== 'file' || copies.mustStay(before)) return [];
    if (present.has(identityOf(before))) return [];
    const fits = before.inGit && before.size <= room;
    if (fits) room -= before.size;
    return fits || isTemporary(before.copy ?? '') ? { change, before } : [];
  });
  blobs.expect(chosen.flatMap(({ before }) => (before.inGit ? before : [])));
  // If the turn has removed `.git`, its blobs come back with it at the undo.
  const isReadable = async (): Promise<boolean> => {
    const first = chosen.find(({ before }) => before.inGit)?.before;
    return first !== undefined && (await blobs.read(first)) !== undefined;
  };
  const hasGit = await isReadable();
  for (const { change, before } of chosen) {
    if (before.inGit && !hasGit) continue;
    change.before = await copies.makeLasting(before).catch(() => before);
  }
  await copies.flush();
}

/**
 * Two turns that ran at once both see a change that only one of them made.
 * Undoing either must ask about it, so its `after` is made to match nothing.
 */
export function markOverlaps(
  store: Store,
  turn: TurnRecord,
  since: number,
): void {
  const mine = new Map(turn.changes.map((change) => [change.path, change]));
  for (const other of store.turns(since)) {
    const both = other.changes.flatMap((theirs) => {
      const own = mine.get(theirs.path);
      const isOne =
        own &&
        isSame(own.before, theirs.before) &&
        isSame(own.after, theirs.after);
      return isOne ? [own, theirs] : [];
    });
    for (const change of both) change.after = { kind: 'unknown' };
    if (both.length > 0) store.saveTurn(other);
  }
}

/**
 * Closes a turn whose process was killed. What changed after its last sign of
 * life may be the user's work, so its `after` is made to match nothing.
 */
export async function closeIfKilled(
  store: Store,
  turn: TurnRecord,
): Promise<TurnRecord> {
  if (!turn.open) return turn;
  if (store.turnLock(turn.id).isHeld()) {
    throw new Error(
      'A turn is still running in this project. Let it end, or interrupt it.',
    );
  }
  const died = store.savedAt(turn) + HEARTBEAT_MS;
  const { snapshot, roots = [''] } = turn.open;
  const isVersion1 = typeof snapshot === 'string';
  const start = isVersion1
    ? loadVersion1Snapshot(store, snapshot)
    : store.loadSnapshot(snapshot);
  const previous = isVersion1 ? store.loadSnapshot(undefined) : start;
  const end = snapshot
    ? await new Scan(store, previous, 'look', new Pace()).run(roots)
    : start;
  const closed = await closeTurn(store, turn, [start, end]);
  for (const change of closed.changes) {
    if (change.after.kind !== 'folder' && changedAt(store.root, change) > died)
      change.after = { kind: 'unknown' };
  }
  for (const ref of closed.refs ?? []) {
    const path = childPath(ref.repository, `.git/${ref.name}`);
    if (changedAt(store.root, { path }) > died) ref.after = 'unknown';
  }
  if (snapshot && start.folders.size === 0) closed.incomplete = true;
  store.saveTurn(closed);
  return closed;
}

/** A deletion is dated by the nearest folder that is left. */
function changedAt(root: string, { path }: { path: string }): number {
  let stats = statOf(root);
  for (const one of [...parentsOf(path), path]) {
    const next = stats?.isDirectory() && statOf(resolve(root, one));
    if (!next) break;
    stats = next;
  }
  return Math.max(stats?.mtimeMs ?? 0, stats?.ctimeMs ?? 0);
}
