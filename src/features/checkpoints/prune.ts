import { join } from 'node:path';
import {
  blobInfo,
  listStored,
  removeStored,
  writeBlob,
} from '../../services/storage/blobs.ts';
import { isStillLinked } from '../../services/storage/large-blobs.ts';
import { BACKUPS } from './backup.ts';
import { copiesOf, LINKS, PACKS } from './copies.ts';
import { NOTICES } from './notices.ts';
import { Pace } from './pace.ts';
import type { Chunk } from './state.ts';
import type { Store, TurnRecord } from './store.ts';
import { undoFile, undoRecords } from './undo.ts';

const HOUR_MS = 3_600_000;
const MAX_AGE_MS = 30 * 24 * HOUR_MS;
const MAX_TURNS = 100;
const MAX_BYTES = 1 << 30;
const MAX_UNDOS = 20;
const LARGE_TURN_BYTES = 32 << 20;
/** A copy this young may belong to a record that is not yet written. */
const GRACE_MS = 5 * 60_000;
const VERSION_1 = ['objects', 'git', 'latest.json', 'packed', 'pruned'];

/** Runs once an hour, and after a turn that added much. */
export async function pruneIfDue(store: Store): Promise<void> {
  const marker = join(store.dir, 'v2/pruned');
  const last = blobInfo(marker)?.modified;
  const isLarge = store.copies.added > LARGE_TURN_BYTES;
  if (last && Date.now() - last < HOUR_MS && !isLarge) return;
  if (!last) return writeBlob(marker, '');
  const turns = [...store.turns()];
  // A running turn may rely on any copy.
  if (turns.some(({ open, id }) => open && store.turnLock(id).isHeld())) return;
  writeBlob(marker, '');

  const used = copiesOfSnapshot(store, store.latestSnapshot());
  dropLatestIfWasteful(store, used);
  let bytes = 0;
  let needsVersion1 = false;
  const use = (turn: TurnRecord): string[] => {
    const copies = [...copiesOfTurn(store, turn)];
    needsVersion1 ||= isVersion1(turn);
    return copies.filter((one) => !used.has(one));
  };
  for (const [place, turn] of turns.entries()) {
    const more = use(turn);
    bytes += sizeOf(store, more);
    const age = Date.now() - store.savedAt(turn);
    if (
      place > 0 &&
      (place >= MAX_TURNS || bytes > MAX_BYTES || age > MAX_AGE_MS)
    )
      store.removeTurn(turn);
    else for (const one of more) used.add(one);
  }
  for (const [place, { id, turns }] of [...undoRecords(store)].entries()) {
    const file = undoFile(store, id);
    if (place >= MAX_UNDOS || ageOf(file) > MAX_AGE_MS) removeStored(file);
    else
      for (const one of [`${BACKUPS}/${id}`, ...turns.flatMap(use)])
        used.add(one);
  }

  const newest = listStored(join(store.dir, BACKUPS)).sort().slice(-MAX_UNDOS);
  await sweep(store, PACKS, GRACE_MS, (name) => used.has(name));
  await sweep(
    store,
    LINKS,
    0,
    (name, file) => used.has(name) || isStillLinked(file),
  );
  await sweep(
    store,
    BACKUPS,
    GRACE_MS,
    (name, file) =>
      used.has(name) ||
      (ageOf(file) < MAX_AGE_MS && newest.some((one) => name.endsWith(one))),
  );
  for (const folder of [NOTICES, 'v1/replaced'])
    await sweep(store, folder, MAX_AGE_MS, () => false);
  if (!needsVersion1)
    for (const name of VERSION_1) removeStored(join(store.dir, 'v1', name));
}

/** A pack stays while one file in it is needed, so now and then all is packed anew. */
function dropLatestIfWasteful(store: Store, used: Set<string>): void {
  const needed = store
    .loadSnapshot(store.latestSnapshot())
    .folders.values()
    .reduce(
      (sum, { bytes, count }) => sum + bytes[0] + bytes[1] + 100 * count,
      0,
    );
  if (sizeOf(store, [...used]) > 2 * needed + LARGE_TURN_BYTES)
    store.forgetLatest();
}

function copiesOfSnapshot(store: Store, chunk: Chunk | undefined): Set<string> {
  const rows = store.loadSnapshot(chunk).folders.values();
  return new Set([chunk?.[0] ?? '', ...rows.flatMap(({ copies }) => copies)]);
}

export function copiesOfTurn(
  store: Store,
  { open, changes }: TurnRecord,
): Set<string> {
  const states = [
    ...changes.map(({ before }) => before),
    ...(open?.edits ?? []).map(([, state]) => state),
  ];
  const copies = new Set(states.flatMap(copiesOf));
  if (!Array.isArray(open?.snapshot)) return copies;
  // A killed turn may have removed a repository, so all its links are needed.
  const links = listStored(join(store.dir, LINKS)).map(
    (one) => `${LINKS}/${one}`,
  );
  return copies
    .union(copiesOfSnapshot(store, open.snapshot))
    .union(new Set(links));
}

/** Only that format knew no inodes. */
function isVersion1({ open, changes }: TurnRecord): boolean {
  const states = [
    ...changes.map(({ before }) => before),
    ...(open?.edits ?? []).map(([, state]) => state),
  ];
  return (
    typeof open?.snapshot === 'string' ||
    states.some((one) => one.kind === 'file' && one.inode === undefined)
  );
}

function sizeOf(store: Store, copies: string[]): number {
  return copies
    .filter((name) => name.startsWith(PACKS))
    .reduce(
      (sum, name) => sum + (blobInfo(join(store.dir, name))?.size ?? 0),
      0,
    );
}

async function sweep(
  store: Store,
  folder: string,
  minAge: number,
  stays: (name: string, file: string) => boolean,
): Promise<void> {
  const pace = new Pace();
  for (const name of listStored(join(store.dir, folder))) {
    if (pace.due) await pace.pause();
    const file = join(store.dir, folder, name);
    if (!stays(`${folder}/${name}`, file) && ageOf(file) >= minAge)
      removeStored(file);
  }
}

function ageOf(file: string): number {
  return Date.now() - (blobInfo(file)?.modified ?? 0);
}
