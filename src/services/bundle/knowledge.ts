import { join } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import type { Folders } from '../../platform/folders.ts';
import { makeTempDir } from '../../platform/temp.ts';
import { INDEX_FILE, ownIndex, shippedIndex } from '../knowledge/places.ts';
import { snapshotIndex } from '../search/database.ts';
import { isStored } from '../storage/blobs.ts';
import type { Addition } from './additions.ts';

/** A snapshot of the user's index: whole even while `kb add` runs. */
export function knowledge(folders: Folders, notes: string[]): Addition {
  const path = ownIndex(folders);
  if (!isStored(path))
    throw new UsageError(
      'There is no local index to pack. Make one with "minicode kb add", with no "qdrant" set.',
    );
  const source = join(makeTempDir('knowledge'), 'index.sqlite');
  snapshotIndex(path, source);
  notes.push(
    `${INDEX_FILE} holds the path and text of each file that you indexed, unencrypted.`,
  );
  if (shippedIndex(folders))
    notes.push('It takes the place of the index that this folder ships.');
  return { path: INDEX_FILE, source };
}
