import { linkSync, statSync, utimesSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { fileOf, makeFolder, readPieces, removeStored } from './blobs.ts';
import { tempBeside } from './disk.ts';
import { vaultOf } from './vaults.ts';

type Pieces = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** As `writeBlob`, piece by piece and without holding up the event loop. */
export async function writeLargeBlob(
  path: string,
  pieces: Pieces,
): Promise<void> {
  makeFolder(dirname(path));
  const vault = vaultOf(path);
  const temp = tempBeside(fileOf(path));
  try {
    {
      await using file = await open(temp, 'w', 0o600);
      for await (const piece of pieces)
        for (const stored of vault?.seal(path, piece) ?? [piece])
          await file.writeFile(stored);
    }
    await rename(temp, fileOf(path));
  } catch (error) {
    await rm(temp, { force: true });
    throw error;
  }
}

export async function* readLargeBlob(path: string): AsyncGenerator<Uint8Array> {
  for (const piece of readPieces(path)) {
    yield piece;
    await new Promise(setImmediate);
  }
}

/** Stores a large file that another program wrote. */
export function importBlob(from: string, to: string): Promise<void> {
  return writeLargeBlob(to, readLargeBlob(from));
}

/** Copies a large stored file to where another program can read it. */
export function exportBlob(from: string, to: string): Promise<void> {
  return writeLargeBlob(to, readLargeBlob(from));
}

/**
 * Stores a file that never changes as a hard link, which takes no room. False
 * if the file system cannot link the two, or it would lie in a vault in clear.
 */
export function linkBlob(file: string, path: string): boolean {
  if (vaultOf(path)) return false;
  try {
    linkSync(file, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') removeStored(path);
    else if (codeOf(error) === 'ENOENT' && !exists(dirname(path)))
      makeFolder(dirname(path));
    else return false;
    return linkBlob(file, path);
  }
}

/** Whether a blob from `linkBlob` still has its other name. */
export function isStillLinked(path: string): boolean {
  return (statSync(fileOf(path), { throwIfNoEntry: false })?.nlink ?? 0) > 1;
}

/** Dates a blob now, if it can. */
export function touchBlob(path: string): void {
  try {
    utimesSync(fileOf(path), new Date(), new Date());
  } catch {
    // It is gone, or its disk is.
  }
}

function exists(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false }) !== undefined;
}
