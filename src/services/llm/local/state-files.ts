import { statfsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  blobInfo,
  listStored,
  makeFolder,
  removeStored,
} from '../../storage/blobs.ts';
import { exportBlob, importBlob } from '../../storage/large-blobs.ts';

/** A larger state would take a stick too long to write. */
const MAX_STATE_BYTES = 512 * 2 ** 20;
/** Sessions and checkpoints need the disk more. */
const KEPT_FREE_BYTES = 256 * 2 ** 20;
/** The first part is the version of this naming. */
const NAME = /^1-(\w+)-(\w+)\.state$/;
const SAMPLES = 16;
const SAMPLE_BYTES = 16_384;

/**
 * Copies the state that is stored under `key` to `to`. Resolves to false
 * if it is absent or damaged. llama.cpp cannot tell damage itself,
 * and would answer with nonsense, so a checksum is part of the file's name.
 */
export async function fetchState(
  folder: string,
  key: string,
  to: string,
): Promise<boolean> {
  for (const name of listStored(folder)) {
    const [, itsKey, sum] = NAME.exec(name) ?? [];
    if (itsKey !== key) continue;
    await exportBlob(join(folder, name), to);
    if ((await checksum(to)) === sum) return true;
  }
  return false;
}

/** Stores the file `from` in place of any state with that key, if there is room. */
export async function storeState(
  from: string,
  folder: string,
  key: string,
): Promise<void> {
  const { size } = Bun.file(from);
  if (size > MAX_STATE_BYTES) return;
  makeFolder(folder);
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize - size < KEPT_FREE_BYTES) return;
  const name = `1-${key}-${await checksum(from)}.state`;
  await importBlob(from, join(folder, name));
  for (const other of listStored(folder)) {
    if (other !== name && NAME.exec(other)?.[1] === key)
      removeStored(join(folder, other));
  }
}

/** Removes the oldest files in `folders`, until the rest take at most `limit` bytes. */
export function trimStates(folders: readonly string[], limit: number): void {
  const files = folders
    .flatMap((folder) => listStored(folder).map((name) => join(folder, name)))
    .map((path) => ({ path, size: 0, modified: 0, ...blobInfo(path) }))
    .sort((a, b) => b.modified - a.modified);
  let total = 0;
  for (const { path, size } of files) {
    total += size;
    if (total <= limit) continue;
    removeStored(path);
    if (listStored(dirname(path)).length === 0) removeStored(dirname(path));
  }
}

/** Tells models apart by samples of the file, since a copy has another date. */
export async function modelFingerprint(path: string): Promise<string> {
  const file = Bun.file(path);
  const samples = await Promise.all(
    Array.from({ length: SAMPLES }, (_, n) => {
      const start = Math.floor((file.size * n) / SAMPLES);
      return file.slice(start, start + SAMPLE_BYTES).bytes();
    }),
  );
  return `${file.size}-${Bun.hash(Buffer.concat(samples))}`;
}

async function checksum(path: string): Promise<string> {
  let sum = 0;
  for await (const bytes of Bun.file(path).stream())
    sum = Bun.hash.crc32(bytes, sum);
  return sum.toString(36);
}
