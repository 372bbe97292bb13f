import { join } from 'node:path';
import { listStored, removeStored } from '../../services/storage/blobs.ts';
import { BACKUPS } from './backup.ts';
import { isTemporary, LINKS, PACKS } from './copies.ts';
import { NOTICES } from './notices.ts';
import { copiesOfTurn } from './prune.ts';
import type { Store, TurnRecord } from './store.ts';
import { saveUndo, undoFile, undoRecords } from './undo.ts';

/** When a turn or an undo began. Its id starts with that time. */
export function timeOf({ id }: { id: string }): number {
  return Number.parseInt(id.replace('-', '').slice(0, 12), 16);
}

/**
 * Removes turns, and every copy that the others do not need. A pack mixes the
 * files of many turns, so what stays is packed anew.
 */
export async function forgetTurns(
  store: Store,
  goes: (turn: TurnRecord) => boolean,
): Promise<void> {
  const all = [...store.turns()];
  const isBusy = (): boolean =>
    store.turns().some(({ open, id }) => open && store.turnLock(id).isHeld());
  const turns = all.filter((turn) => !goes(turn));
  const undos = [...undoRecords(store)].filter((record) => {
    const stays = !record.turns.some(goes);
    if (!stays) removeStored(undoFile(store, record.id));
    return stays;
  });
  if (!isBusy() && turns.length + undos.length === 0)
    return removeStored(store.dir);
  for (const turn of all.filter(goes)) store.removeTurn(turn);
  // A running turn may rely on any copy. The hourly pruning takes them later.
  if (isBusy()) return;

  const kept = [...turns, ...undos.flatMap((record) => record.turns)];
  for (const change of kept.flatMap(({ changes }) => changes)) {
    const { before } = change;
    if (before.kind !== 'file') continue;
    const place = before.chunks?.[0]?.[0] ?? before.copy ?? LINKS;
    if (isTemporary(place) || place.startsWith(LINKS)) continue;
    change.before = await store.copies.makeLasting(before).catch(() => before);
  }
  await store.copies.flush();
  for (const turn of turns) if (!turn.open) store.saveTurn(turn);
  for (const record of undos) saveUndo(store, record);
  store.forgetLatest();
  // Packing took a while, in which a turn may have begun, or even ended.
  const known = new Set(all.map(({ id }) => id));
  if (store.turns().some(({ id }) => !known.has(id))) return;

  const used = new Set([
    ...kept.flatMap((turn) => [...copiesOfTurn(store, turn)]),
    ...undos.map(({ id }) => `${BACKUPS}/${id}`),
  ]);
  const needsVersion1 = turns.some(
    ({ open }) => typeof open?.snapshot === 'string',
  );
  const folders = [PACKS, LINKS, BACKUPS, NOTICES, 'v1/replaced'];
  for (const folder of needsVersion1 ? folders : [...folders, 'v1/objects']) {
    for (const name of listStored(join(store.dir, folder)))
      if (!used.has(`${folder}/${name}`))
        removeStored(join(store.dir, folder, name));
  }
}
