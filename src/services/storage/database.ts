import { Database } from 'bun:sqlite';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  blobInfo,
  fileOf,
  makeFolder,
  readBlob,
  removeStored,
} from './blobs.ts';
import { PIECE_BYTES, removeTempsBeside } from './disk.ts';
import { lockOn } from './journal.ts';
import { PartialDatabase } from './partial-database.ts';
import { DamagedError, vaultOf } from './vaults.ts';

const LEAST_SAVE_MS = 5000;

/** SQLite works on a clear copy, which is sealed again now and then, and at the end. */
class SealedDatabase extends Database {
  private timer: Timer | undefined;

  constructor(private readonly path: string) {
    super(path, { create: true });
    this.saveLater(LEAST_SAVE_MS);
  }

  override close(): void {
    clearTimeout(this.timer);
    super.close();
    vaultOf(this.path)?.copies.saveNow(this.path);
  }

  private saveLater(delay: number): void {
    this.timer = setTimeout(() => {
      const start = performance.now();
      try {
        vaultOf(this.path)?.copies.saveNow(this.path);
      } catch {
        // The last save reports it.
      }
      // A large index must not spend its time being saved.
      this.saveLater(Math.max(LEAST_SAVE_MS, 20 * (performance.now() - start)));
    }, delay).unref();
  }
}

/**
 * A vault's database, only to be read, and with no clear copy of the whole.
 * Nothing if the file itself can be opened, or has to be.
 */
export function viewSealedDatabase(path: string): Database | undefined {
  const vault = vaultOf(path);
  const stored = vault && !existsSync(path) && blobInfo(path);
  if (!stored || stored.size === 0) return undefined;
  return stored.size < PIECE_BYTES
    ? Database.deserialize(readBlob(path) as Buffer, { readonly: true })
    : PartialDatabase.of(vault, path);
}

export function openStoredDatabase(path: string, readOnly: boolean): Database {
  vaultOf(path)?.copies.openNow(path);
  if (readOnly) return new Database(path, { readonly: true });
  makeFolder(dirname(path));
  return vaultOf(path)
    ? new SealedDatabase(path)
    : new Database(path, { create: true });
}

/**
 * Each process has its own copy of a vault's database, so only one may change it.
 * Nobody could find a damaged one to delete it, so a change starts it anew.
 */
export async function lockDatabase(
  path: string,
): Promise<Disposable | undefined> {
  const vault = vaultOf(path);
  if (!vault) return undefined;
  makeFolder(dirname(path));
  const lock = await lockOn(path).wait();
  // A save that was killed has left a copy, with text that may be removed now.
  removeTempsBeside([fileOf(path)]);
  try {
    vault.copies.openNow(path);
  } catch (error) {
    // Any other failure comes again when the database is opened.
    if (error instanceof DamagedError) removeStored(path);
  }
  return lock;
}
