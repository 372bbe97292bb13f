import { join } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { scanNow } from './scan.ts';
import { Snapshot } from './snapshot.ts';
import {
  type FileChange,
  isCovered,
  isSame,
  parentsOf,
  stateNow,
  statOf,
} from './state.ts';
import type { Store, TurnRecord } from './store.ts';

/** A running turn touches its record this often. */
export const HEARTBEAT_MS = 500;
/** After this much silence, a live process with the same id is another one. */
const SILENCE_MS = 60_000;

/** Works out what an open turn has changed by now. `current` saves it a scan. */
export function closeTurn(
  store: Store,
  { open, ...turn }: TurnRecord,
  current?: Snapshot,
): TurnRecord {
  const edits = new Map(open?.edits);
  const start = Snapshot.load(store, open?.snapshot);
  const end =
    current ?? (open?.snapshot ? scanNow(store) : new Snapshot(store));
  const paths = new Set([
    ...edits.keys(),
    ...start.pathsThatMayDiffer(end),
    ...end.pathsThatMayDiffer(start),
  ]);
  const changes: FileChange[] = [];
  const uncovered: string[] = [];
  for (const path of [...paths].sort()) {
    const [first, last] = [start.entry(path), end.entry(path)];
    const before = edits.get(path) ?? first.state;
    if (!isCovered(before)) {
      if (first.stamp && first.stamp !== last.stamp) uncovered.push(path);
      continue;
    }
    const isNewAndIgnored =
      before.kind === 'absent' && last.state.kind === 'skipped';
    if (isNewAndIgnored && !edits.has(path)) continue;
    const after = isCovered(last.state)
      ? last.state
      : stateNow(store.root, path);
    if (!isSame(before, after)) changes.push({ path, before, after });
  }
  return { ...turn, changes, uncovered };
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

function isRunning(store: Store, turn: TurnRecord): boolean {
  if (!turn.open || Date.now() - lastBeat(store, turn) > SILENCE_MS)
    return false;
  try {
    return process.kill(turn.open.pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/**
 * Closes a turn whose process was killed. What changed after its last sign of
 * life may be the user's work, so its `after` is made to match nothing.
 */
export function settle(store: Store, turn: TurnRecord): TurnRecord {
  if (!turn.open) return turn;
  if (isRunning(store, turn)) {
    throw new Error(
      'A turn is still running in this project. Let it end, or interrupt it.',
    );
  }
  const died = lastBeat(store, turn) + HEARTBEAT_MS;
  const closed = closeTurn(store, turn);
  for (const change of closed.changes) {
    if (change.after.kind !== 'folder' && changedAt(store.root, change) > died)
      change.after = { kind: 'unknown' };
  }
  store.saveTurn(closed);
  return closed;
}

function lastBeat(store: Store, turn: TurnRecord): number {
  return statOf(store.turnFile(turn.id))?.mtimeMs ?? 0;
}

/** A deletion is dated by the nearest folder that is left. */
function changedAt(root: string, { path }: FileChange): number {
  let stats = statOf(root);
  for (const one of [...parentsOf(path), path]) {
    const next = stats?.isDirectory() && statOf(join(root, one));
    if (!next) break;
    stats = next;
  }
  return Math.max(stats?.mtimeMs ?? 0, stats?.ctimeMs ?? 0);
}
