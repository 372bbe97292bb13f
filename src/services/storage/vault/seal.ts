import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../../../platform/errors.ts';
import { listFolder } from '../../../platform/find-file.ts';
import { isLockFile, Lock } from '../../../platform/lock.ts';
import { PIECE_BYTES, piecesOf, replaceFile, syncFile } from '../disk.ts';
import { clearEntries, isJournal } from '../layout.ts';
import { DamagedError } from '../vaults.ts';
import { MAX_NAME_BYTES } from './cipher.ts';
import { keepAside } from './clear-copies.ts';
import type { Vault } from './vault.ts';

/** Ends the name of a file that is in the vault, and is being overwritten. */
const WIPING = '.wiping';
const OWN_TEMP_FILE = /\.\d+\.tmp$/;

function filesUnder(folder: string): string[] {
  const names = new Bun.Glob('**').scanSync({ cwd: folder, dot: true });
  return [...names].map((name) => join(folder, name));
}

function isHeld(file: string): boolean {
  return (
    isLockFile(file) &&
    [false, true].some((anonymous) => new Lock(file, { anonymous }).isHeld())
  );
}

function inUse(dataDir: string): UsageError {
  return new UsageError(
    `Another minicode is using ${dataDir}. End it, and try again.`,
  );
}

/** Throws if some of the data in clear could not be moved into a vault. */
export function requireSealable(dataDir: string): void {
  const files = filesUnder(dataDir);
  if (files.some((file) => file.endsWith('.lock') && isHeld(file)))
    throw inUse(dataDir);
  const long = files.find((file) =>
    file.slice(dataDir.length).split(/[\\/]/).some(isTooLong),
  );
  if (long) throw new UsageError(tooLong(long));
}

/** Throws if another minicode is writing to the vault. */
export function requireUnused({ folder, dataDir }: Vault): void {
  if (filesUnder(folder).some(isHeld)) throw inUse(dataDir);
}

function isTooLong(name: string): boolean {
  return Buffer.byteLength(name) > MAX_NAME_BYTES;
}

function tooLong(file: string): string {
  return `${file} cannot be sealed: a name in the vault has at most ${MAX_NAME_BYTES} bytes. Rename it.`;
}

/**
 * Moves into the vault all that lies in clear in the data folder, and counts it.
 * A file is removed only once its sealed copy is on the disk, so this can be
 * killed and run again.
 */
export async function sealClearFiles(vault: Vault): Promise<number> {
  const { dataDir, root, folder } = vault;
  if (clearEntries(dataDir).length === 0) return 0;
  using _ = await new Lock(join(folder, 'sealing'), { anonymous: true }).wait();
  let count = 0;
  const visit = (clear: string, path: string, isLinked: boolean): void => {
    if (isTooLong(basename(clear))) {
      vault.report(tooLong(clear));
      return;
    }
    const own = lstatSync(clear);
    const linked = isLinked || own.isSymbolicLink();
    const stats = statSync(clear, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      for (const name of listFolder(clear))
        visit(join(clear, name), join(path, name), linked);
    } else if (stats?.isFile() && isWorthKeeping(clear, stats.nlink)) {
      sealFile(vault, clear, path);
      utimesSync(vault.fileOf(path), stats.atime, stats.mtime);
      count++;
    }
    // What a link leads to is not the data folder's to destroy.
    if (isLinked) return;
    if (own.isDirectory()) {
      if (listFolder(clear).length === 0) rmdirSync(clear);
    } else if (own.isFile() && own.nlink === 1) wipe(clear, own.size);
    else rmSync(clear);
  };
  for (const name of clearEntries(dataDir))
    visit(join(dataDir, name), join(root, name), false);
  return count;
}

function isWorthKeeping(file: string, links: number): boolean {
  // A checkpoint's link to one of git's files is made again while git has it.
  if (links > 1 && dirname(file).endsWith('git-objects')) return false;
  return (
    !file.endsWith(WIPING) && !OWN_TEMP_FILE.test(file) && !isLockFile(file)
  );
}

function sealFile(vault: Vault, clear: string, path: string): void {
  const pieces = (): Iterable<Buffer> =>
    isJournal(path) ? [readFileSync(clear)] : piecesOf(clear);
  if (existsSync(vault.fileOf(path))) {
    try {
      if (hashOf(vault.read(path)) === hashOf(pieces())) return;
      keepAside(vault, path);
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
    }
  }
  vault.write(path, pieces(), true);
}

function hashOf(pieces: Iterable<Buffer>): string {
  const hash = new Bun.SHA256();
  for (const piece of pieces) hash.update(piece);
  return hash.digest('hex');
}

/** A file that is only deleted can be read from the disk's free space. */
function wipe(file: string, size: number): void {
  const doomed = file.endsWith(WIPING) ? file : join(dirname(file), WIPING);
  renameSync(file, doomed);
  const zeros = Buffer.alloc(Math.min(size, PIECE_BYTES));
  try {
    const descriptor = openSync(doomed, 'r+');
    for (let at = 0; at < size; at += zeros.length)
      writeSync(descriptor, zeros, 0, Math.min(zeros.length, size - at), at);
    syncFile(descriptor);
    closeSync(descriptor);
  } catch {
    // It is read-only, and can still be removed.
  }
  rmSync(doomed);
}

/** Writes what the vault holds at `path` to `target` in clear. Returns the damaged names. */
export function exportFiles(
  vault: Vault,
  path: string,
  target: string,
): string[] {
  const stats = statSync(vault.fileOf(path));
  if (stats.isDirectory()) {
    mkdirSync(target, { recursive: true, mode: 0o700 });
    return vault
      .list(path)
      .filter((name) => !isLockFile(vault.fileOf(join(path, name))))
      .flatMap((name) =>
        exportFiles(vault, join(path, name), join(target, name)),
      );
  }
  try {
    replaceFile(target, vault.read(path), true);
    utimesSync(target, stats.atime, stats.mtime);
    return [];
  } catch (error) {
    if (error instanceof DamagedError) return [vault.nameOf(path)];
    throw error;
  }
}

/**
 * Until the last step the vault is whole, and its next use seals the clear files
 * again. If files are damaged, it is kept under the name that this returns.
 */
export function unsealVault(vault: Vault): {
  damaged: string[];
  kept?: string;
} {
  const { dataDir, root, folder } = vault;
  const damaged = exportFiles(vault, root, dataDir);
  vault.writable = false;
  const retired = `${folder}.${Date.now()}.old`;
  renameSync(folder, retired);
  if (damaged.length > 0) return { damaged, kept: retired };
  rmSync(retired, { recursive: true });
  return { damaged };
}
