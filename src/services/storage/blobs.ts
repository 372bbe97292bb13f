import { appendFileSync, cpSync, existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { isFolder, listFolder, readStart } from '../../platform/find-file.ts';
import { makeStoredFolder } from '../../platform/stored-folder.ts';
import { piecesOf, readIfThere, readRange, replaceFile } from './disk.ts';
import { requireStillClear, vaultOf } from './vaults.ts';

export interface BlobInfo {
  /** On the disk, which in a vault is a little more than its content. */
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
}

/** Where a stored path lies on the disk. */
export function fileOf(path: string): string {
  return vaultOf(path)?.fileOf(path) ?? path;
}

/** Undefined if there is no such file. */
export function readBlob(path: string): Buffer | undefined {
  const stored = readIfThere(fileOf(path));
  return stored && (vaultOf(path)?.open(path, stored) ?? stored);
}

/** The start of a journal, with its first line if that fits in `bytes`. Empty if it cannot be read. */
export function readBlobStart(path: string, bytes: number): Buffer {
  const stored = readStart(fileOf(path), bytes);
  return vaultOf(path)?.openFirst(path, stored) ?? stored;
}

/** About the last `bytes` of a journal. */
export function readBlobEnd(path: string, bytes: number): Buffer {
  const file = fileOf(path);
  const stored = readRange(
    file,
    Math.max(0, statSync(file).size - bytes),
    bytes,
  );
  return vaultOf(path)?.openPart(path, stored) ?? stored;
}

/** Replaces the file at once. With `sync`, it also outlasts a power cut. */
export function writeBlob(
  path: string,
  data: string | Uint8Array,
  { sync = false } = {},
): void {
  writePieces(path, [data], sync);
}

export function appendBlob(path: string, data: string | Uint8Array): void {
  makeFolder(dirname(path));
  const vault = vaultOf(path);
  const stored = vault ? Buffer.concat([...vault.seal(path, data)]) : data;
  appendFileSync(fileOf(path), stored, { mode: 0o600 });
  if (!vault?.copies.covers(path)) return;
  appendFileSync(path, data, { mode: 0o600 });
  vault.copies.settle(path);
}

export function blobInfo(path: string): BlobInfo | undefined {
  const stats = statSync(fileOf(path), { throwIfNoEntry: false });
  return stats && { size: stats.size, modified: stats.mtimeMs };
}

export function isStored(path: string): boolean {
  try {
    return existsSync(fileOf(path));
  } catch {
    // Its name is too long for a vault.
    return false;
  }
}

/** The names in a folder; none if it is absent. */
export function listStored(folder: string): string[] {
  return vaultOf(folder)?.list(folder) ?? listFolder(folder);
}

/** The files in a folder. A vault decrypts each name only when it is asked for. */
export function listNewestFirst(
  folder: string,
): IteratorObject<BlobInfo & { name: string }> {
  const vault = vaultOf(folder);
  const real = fileOf(folder);
  return listFolder(real)
    .map((name) => ({
      name,
      stats: statSync(real + sep + name, { throwIfNoEntry: false }),
    }))
    .sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))
    .values()
    .flatMap(({ name: stored, stats }) => {
      const name = vault ? vault.openName(folder, stored) : stored;
      return name && stats
        ? [{ name, size: stats.size, modified: stats.mtimeMs }]
        : [];
    });
}

/** Copies a file, or a folder with all that it holds. */
export function copyStored(from: string, to: string): void {
  if (!vaultOf(from) && !vaultOf(to)) cpSync(from, to, { recursive: true });
  else if (!isFolder(fileOf(from))) writePieces(to, readPieces(from));
  else
    for (const name of listStored(from))
      copyStored(join(from, name), join(to, name));
}

/** Removes a file, or a folder with all that it holds, if it is there. */
export function removeStored(path: string): void {
  for (const one of new Set([fileOf(path), path]))
    rmSync(one, { recursive: true, force: true });
}

export function makeFolder(folder: string): void {
  const vault = vaultOf(folder);
  if (vault) vault.makeFolder(folder);
  else {
    requireStillClear(folder);
    makeStoredFolder(folder);
  }
  if (vault?.copies.covers(folder)) vault.copies.makeFolder(folder);
}

export function readPieces(path: string): Iterable<Buffer> {
  return vaultOf(path)?.read(path) ?? piecesOf(path);
}

function writePieces(
  path: string,
  pieces: Iterable<string | Uint8Array>,
  sync = false,
): void {
  const vault = vaultOf(path);
  if (vault) {
    vault.write(path, pieces, sync);
    if (vault.copies.covers(path)) vault.copies.refresh(path);
  } else {
    makeFolder(dirname(path));
    replaceFile(path, pieces, sync);
  }
}
