import { linkSync, statSync, utimesSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { makeFolder, removeStored } from './blobs.ts';

type Pieces = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** As `writeBlob`, piece by piece and without holding up the event loop. */
export async function writeLargeBlob(
  path: string,
  pieces: Pieces,
): Promise<void> {
  makeFolder(dirname(path));
  const temp = `${path}.${process.pid}.tmp`;
  try {
    {
      await using file = await open(temp, 'w', 0o600);
      for await (const piece of pieces) await file.writeFile(piece);
    }
    await rename(temp, path);
  } catch (error) {
    await rm(temp, { force: true });
    throw error;
  }
}

export function readLargeBlob(path: string): AsyncIterable<Uint8Array> {
  return Bun.file(path).stream();
}

/**
 * Stores a file that never changes as a hard link, which takes no room. False
 * if the file system cannot link the two.
 */
export function linkBlob(file: string, path: string): boolean {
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
  return (statSync(path, { throwIfNoEntry: false })?.nlink ?? 0) > 1;
}

/** Dates a blob now, if it can. */
export function touchBlob(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // It is gone, or its disk is.
  }
}

function exists(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false }) !== undefined;
}
