import { existsSync, readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { findName } from '../../platform/find-file.ts';
import { isStored, listStored } from './blobs.ts';
import { USER_FILES, type UserFile } from './layout.ts';
import { inClear, vaultOf } from './vaults.ts';

/** Where the file or folder is, or where it would go. Any program can open it. */
export function userPath(dataDir: string, name: UserFile): string {
  const spelled = USER_FILES[name];
  return inClear(findStored(dataDir, spelled) ?? join(dataDir, spelled));
}

/** The same, if it is there. */
export function findUserFile(
  dataDir: string,
  name: UserFile,
): string | undefined {
  const path = findStored(dataDir, USER_FILES[name]);
  // A damaged file gets no copy.
  return path && vaultOf(path) && !existsSync(inClear(path)) ? undefined : path;
}

/** In any letter case. In a vault, only the storage service can open the result. */
export function findStored(folder: string, name: string): string | undefined {
  const exact = join(folder, name);
  if (isStored(exact)) return exact;
  const found = findName(listStored(folder), name);
  return found && join(folder, found);
}

/**
 * Reads a file that people edit, wherever it lies, if `check` does not throw for
 * the file on the disk. In a vault it makes no clear copy.
 */
export function readUserFile(
  path: string,
  check: (file: string) => Stats,
): { bytes: Buffer; stats: Stats } {
  const vault = vaultOf(path);
  if (vault?.copies.has(path)) vault.copies.saveEdits(path);
  const file = vault?.fileOf(path) ?? path;
  const stats = check(file);
  const stored = readFileSync(file);
  return { bytes: vault?.open(path, stored) ?? stored, stats };
}
