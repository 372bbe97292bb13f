import {
  appendFileSync,
  closeSync,
  cpSync,
  existsSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { chmod, copyFile, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { listFolder, readStart } from '../../platform/find-file.ts';
import { makeStoredFolder } from '../../platform/stored-folder.ts';

const CANNOT_SYNC = ['ENOSYS', 'ENOTSUP', 'EINVAL', 'EPERM'];

export interface BlobInfo {
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
}

/** Undefined if there is no such file. */
export function readBlob(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** The first bytes of a file; none if it cannot be read. */
export function readBlobStart(path: string, bytes: number): Buffer {
  return readStart(path, bytes);
}

/** Replaces the file at once. With `sync`, it also outlasts a power cut. */
export function writeBlob(
  path: string,
  data: string | Uint8Array,
  { sync = false } = {},
): void {
  makeFolder(dirname(path));
  const temp = `${path}.${process.pid}.tmp`;
  try {
    const file = openSync(temp, 'w', 0o600);
    try {
      writeFileSync(file, data);
      if (sync) syncFile(file);
    } finally {
      closeSync(file);
    }
    renameSync(temp, path);
  } catch (error) {
    rmSync(temp, { force: true });
    throw error;
  }
}

export function appendBlob(path: string, data: string | Uint8Array): void {
  makeFolder(dirname(path));
  appendFileSync(path, data, { mode: 0o600 });
}

export function blobInfo(path: string): BlobInfo | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && { size: stats.size, modified: stats.mtimeMs };
}

export function isStored(path: string): boolean {
  return existsSync(path);
}

/** The names in a folder; none if it is absent. */
export function listStored(folder: string): string[] {
  return listFolder(folder);
}

/** Copies a file, or a folder with all that it holds. */
export function copyStored(from: string, to: string): void {
  cpSync(from, to, { recursive: true });
}

/** Stores a large file that another program wrote, at once and without blocking. */
export async function importBlob(from: string, to: string): Promise<void> {
  makeFolder(dirname(to));
  const temp = `${to}.${process.pid}.tmp`;
  try {
    await chmod(from, 0o600);
    await copyFile(from, temp);
    await rename(temp, to);
  } finally {
    rmSync(temp, { force: true });
  }
}

/** Copies a large stored file to where another program can read it. */
export function exportBlob(from: string, to: string): Promise<void> {
  return copyFile(from, to);
}

/** Removes a file, or a folder with all that it holds, if it is there. */
export function removeStored(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

export function makeFolder(folder: string): void {
  makeStoredFolder(folder);
}

/** Some FAT drivers cannot sync. */
export function syncFile(file: number): void {
  try {
    fdatasyncSync(file);
  } catch (error) {
    if (!CANNOT_SYNC.includes(codeOf(error) ?? '')) throw error;
  }
}
