import { Pace } from './pace.ts';
import { findRespelled } from './spelling.ts';
import {
  type FileChange,
  type FileState,
  hasSameContent,
  identityOf,
  isSame,
  parentsOf,
  type State,
  stateNow,
} from './state.ts';
import type { Store } from './store.ts';
import { Privacy } from './zones.ts';

/** An archive of a smaller file is not worth a guess. */
const ARCHIVED_BYTES = 1 << 20;
const BEST_COMPRESSION = 100;
const MAX_BACKUP_BYTES = 1 << 30;

/** One path that is to get its earlier state, `before`. */
export interface Step extends FileChange {
  now: State;
  /** Where the earlier file is now, so that it can be moved back. */
  from?: string;
  /** What is there now moves back to another path, and needs no backup. */
  leaves?: true;
  /** The same name in another letter case, which has to go first. */
  twin?: string;
}

export interface Plan {
  steps: Step[];
  /** Changed since, and left alone. */
  conflicts: string[];
  /** Files of which there is no copy. */
  lost: string[];
  /** Left alone, because no other copy of them could be kept. */
  spared: string[];
}

/** Where a file waits between leaving one path and reaching another. */
export function stagingName(path: string): string {
  return `.minicode-${Bun.hash(path)}`;
}

/** Works out what taking back `changes` would do. It changes nothing. */
export async function planUndo(
  store: Store,
  changes: FileChange[],
  overwrites: (path: string) => boolean,
): Promise<Plan> {
  const pace = new Pace();
  const privacy = new Privacy(store.root);
  const all: Step[] = [];
  const respelled = findRespelled(store.root, changes);
  for (const change of changes) {
    const twin = respelled.get(change.path);
    const now: State = twin
      ? { kind: 'absent' }
      : await stateNow(store.root, change.path, pace);
    if (isSame(now, change.before)) continue;
    if (now.kind === 'file') {
      const wasPrivate = [change.before, change.after].some(
        (state) => state.kind === 'file' && state.private,
      );
      if (wasPrivate || privacy.covers(change.path)) now.private = true;
    }
    if (!change.quiet || isSame(now, change.after))
      all.push({ ...change, now, ...(twin && { twin }) });
  }
  await findMoves(store, all, pace);

  const isConflict = ({ path, now, after, leaves }: Step): boolean =>
    !isSame(now, after) &&
    !overwrites(path) &&
    !(leaves && after.kind === 'unknown');
  const lost = all.filter((step) => !isAvailable(store, step));
  const dropped = new Set(lost);
  const conflicts = all.filter(
    (step) => !dropped.has(step) && isConflict(step),
  );
  for (const step of conflicts) dropped.add(step);
  const mayHoldLost = holdersOf(lost);
  const tooLarge = pastBackupBudget(all);
  const isOnlyCopy = (step: Step): boolean =>
    needsBackup(step) &&
    (tooLarge.has(step) || cannotBackUp(store, step) || mayHoldLost(step.now));
  const spared = all.filter((step) => !dropped.has(step) && isOnlyCopy(step));
  for (const step of spared) dropped.add(step);

  const byPath = new Map(all.map((step) => [step.path, step]));
  // A file that stays is in the way of what lay below its path.
  const isBlocked = ({ path, before, twin }: Step): boolean =>
    before.kind !== 'absent' &&
    [...parentsOf(path), ...(twin ? [twin] : [])].some((parent) => {
      const above = byPath.get(parent);
      return above && dropped.has(above) && /file|link/.test(above.now.kind);
    });
  // A move needs both of its ends, and a dropped one may undo another in turn.
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    for (const step of all) {
      if (!dropped.has(step) && isBlocked(step)) {
        isSettled = false;
        dropped.add(step);
        conflicts.push(step);
      }
      const source =
        step.from === undefined ? undefined : byPath.get(step.from);
      if (!source || dropped.has(step) === dropped.has(source)) continue;
      isSettled = false;
      step.from = source.leaves = undefined;
      const other = dropped.has(step) ? source : step;
      const canGoOn =
        isAvailable(store, step) && !isOnlyCopy(source) && !isConflict(other);
      if (canGoOn) continue;
      dropped.add(other);
      conflicts.push(other);
    }
  }
  const pathsOf = (steps: Step[]): string[] =>
    steps.filter(({ quiet }) => !quiet).map(({ path }) => path);
  return {
    steps: all.filter((step) => !dropped.has(step)),
    conflicts: pathsOf(conflicts).sort(),
    lost: pathsOf(lost),
    spared: pathsOf(spared),
  };
}

/** Finds the earlier files that are still there, under another name. */
async function findMoves(
  { root, copies }: Store,
  steps: Step[],
  pace: Pace,
): Promise<void> {
  const sources = Map.groupBy(
    steps.filter(
      ({ now, before }) => now.kind === 'file' && !hasSameContent(now, before),
    ),
    ({ now }) => identityOf(now as FileState),
  );
  for (const step of steps) {
    const { path, before, now } = step;
    if (before.kind !== 'file' || hasSameContent(now, before)) continue;
    // A folder in the way may stay, and would leave the file with nowhere to go.
    if (now.kind === 'folder' && copies.has(before)) continue;
    const source = sources
      .get(identityOf(before))
      ?.find((one) => !one.leaves && hasSameContent(one.now, before));
    if (source) {
      source.leaves = true;
      step.from = source.path;
    } else if (now.kind === 'absent') {
      // An undo that was killed may have left it on its way.
      const staged = await stateNow(root, stagingName(path), pace);
      if (hasSameContent(staged, before)) step.from = stagingName(path);
    }
  }
}

function isAvailable({ copies }: Store, { before, now, from }: Step): boolean {
  return (
    before.kind !== 'file' ||
    from !== undefined ||
    hasSameContent(now, before) ||
    copies.has(before)
  );
}

export function needsBackup(step: Step): step is Step & { now: FileState } {
  const { now, before, leaves } = step;
  return now.kind === 'file' && !leaves && !hasSameContent(now, before);
}

/** The largest files go without, and so stay where they are. */
function pastBackupBudget(steps: Step[]): Set<Step> {
  let room = MAX_BACKUP_BYTES;
  const bySize = steps
    .filter(needsBackup)
    .sort((a, b) => a.now.size - b.now.size);
  return new Set(
    bySize.filter(({ now }) => {
      room -= now.size;
      return room < 0;
    }),
  );
}

function cannotBackUp(
  { copies }: Store,
  { now, before, after }: Step & { now: FileState },
): boolean {
  // It was too large to be read.
  if (!now.id) return true;
  // Its backup would last only until exit, so only a turn's own change may go.
  return (
    copies.mustStay(now) && (before.kind === 'absent' || !isSame(now, after))
  );
}

/** Tells whether a file may be what became of a lost one: moved, copied or archived. */
function holdersOf(lost: Step[]): (now: FileState) => boolean {
  const files = lost.map(({ before }) => before as FileState);
  const marks = new Set(files.flatMap(({ inode, id }) => [inode, id]));
  const smallest = files
    .filter(({ size }) => size >= ARCHIVED_BYTES)
    .reduce((least, { size }) => Math.min(least, size), Infinity);
  return ({ inode, id, size }) =>
    marks.has(inode) || marks.has(id) || size * BEST_COMPRESSION >= smallest;
}
