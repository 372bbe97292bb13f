import { join } from 'node:path';
import { tryReadRecord } from '../../services/storage/records.ts';
import { type FolderRow, type Listing, Snapshot } from './snapshot.ts';
import type { State } from './state.ts';
import type { Store, TurnRecord } from './store.ts';

/** The first format has the same records, but keeps each content in a file named by its id. */
export type Version1Turn = TurnRecord;

const OBJECTS = 'v1/objects';

export function fromVersion1(turn: Version1Turn): TurnRecord {
  const { open, changes } = turn;
  return {
    ...turn,
    open: open && {
      snapshot: open.snapshot,
      edits: open.edits.map(([path, state]) => [path, withCopy(state)]),
    },
    changes: changes.map((one) => ({ ...one, before: withCopy(one.before) })),
  };
}

/** The snapshot of a turn that was killed. */
export function loadVersion1Snapshot(store: Store, id: string): Snapshot {
  const read = <T>(name: string): T | undefined =>
    tryReadRecord<T>(join(store.dir, OBJECTS, name));
  const snapshot = new Snapshot(store.copies.packs);
  for (const [folder, row] of read<[string, { listing: string }][]>(id) ?? []) {
    const entries = read<Listing>(row.listing)?.map(
      ([name, { state }]): Listing[number] => [
        name,
        { state: withCopy(state) },
      ],
    );
    if (!entries) continue;
    // That format never listed it, so it must not look new.
    entries.push(['.git', { state: { kind: 'skipped' } }]);
    snapshot.folders.set(folder, { listing: { entries } } as FolderRow);
  }
  return snapshot;
}

function withCopy(state: State): State {
  return state.kind === 'file' && !state.inGit
    ? { ...state, copy: `${OBJECTS}/${state.id}` }
    : state;
}
