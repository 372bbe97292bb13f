import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../platform/find-file.ts';
import { latestSnapshotId } from './scan.ts';
import { Snapshot } from './snapshot.ts';
import { type State, statOf } from './state.ts';
import type { Store, TurnRecord } from './store.ts';

const HOUR_MS = 3_600_000;
const MAX_AGE_MS = 30 * 24 * HOUR_MS;
const MAX_TURNS = 100;
const MAX_BYTES = 1 << 30;
const MAX_UNDOS = 20;
const LARGE_TURN_BYTES = 32 << 20;
/** An object this young may belong to a record that is not yet written. */
const GRACE_MS = 5 * 60_000;

/** Runs once an hour, and after a turn that added much. */
export function pruneIfDue(store: Store): void {
  const marker = join(store.dir, 'pruned');
  const last = statOf(marker)?.mtimeMs;
  if (last && Date.now() - last < HOUR_MS && store.added < LARGE_TURN_BYTES)
    return;
  store.write(marker, '');
  if (!last) return;
  const used = objectsInUse(store, dropOldTurns(store));
  sweep(join(store.dir, 'objects'), used, GRACE_MS);
  sweep(store.packs.folder, packsInUse(store, used), GRACE_MS);
  sweep(join(store.dir, 'notices'), new Set(), MAX_AGE_MS);
  const replaced = join(store.dir, 'replaced');
  sweep(replaced, new Set(), MAX_AGE_MS);
  sweep(replaced, new Set(listFolder(replaced).sort().slice(-MAX_UNDOS)), 0);
}

/** Returns those that stay. The newest always does. */
function dropOldTurns(store: Store): TurnRecord[] {
  let bytes = 0;
  return store.turns().filter((turn, place) => {
    for (const { before } of turn.changes) {
      if (before.kind === 'file' && !before.inGit) bytes += before.size;
    }
    const file = store.turnFile(turn.id);
    const stays =
      place === 0 ||
      (place < MAX_TURNS && bytes <= MAX_BYTES && ageOf(file) < MAX_AGE_MS);
    if (!stays) rmSync(file, { force: true });
    return stays;
  });
}

function objectsInUse(store: Store, turns: TurnRecord[]): Set<string> {
  const used = new Set<string>();
  const use = (state: State): void => {
    if (state.kind === 'file') used.add(state.id);
  };
  for (const { changes, open } of turns) {
    for (const { before } of changes) use(before);
    for (const [, state] of open?.edits ?? []) use(state);
  }
  for (const id of [
    latestSnapshotId(store),
    ...turns.map(({ open }) => open?.snapshot),
  ]) {
    if (!id) continue;
    used.add(id);
    const snapshot = Snapshot.load(store, id);
    for (const [folder, { listing }] of snapshot.folders) {
      used.add(listing);
      for (const { state } of snapshot.entries(folder)?.values() ?? [])
        use(state);
    }
  }
  return used;
}

function packsInUse({ packs }: Store, used: Set<string>): Set<string> {
  return new Set(
    [...packs.contents()]
      .filter(([, ids]) => ids.some((id) => used.has(id)))
      .flatMap(([name]) =>
        ['pack', 'idx', 'ids'].map((end) => `${name}.${end}`),
      ),
  );
}

function sweep(folder: string, spared: Set<string>, minAge: number): void {
  for (const name of listFolder(folder)) {
    const file = join(folder, name);
    if (!spared.has(name) && ageOf(file) >= minAge)
      rmSync(file, { recursive: true, force: true });
  }
}

function ageOf(file: string): number {
  return Date.now() - (statOf(file)?.mtimeMs ?? 0);
}
