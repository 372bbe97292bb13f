import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../platform/errors.ts';
import { listFolder, readStart } from '../../../platform/find-file.ts';
import { removeIfKilled } from '../../../platform/if-killed.ts';
import { makeTempDirAt, ownerFileOf } from '../../../platform/temp.ts';
import { piecesOf, readRange, replaceFile } from '../disk.ts';
import {
  isDatabase,
  isJournal,
  isOpenedByOthers,
  isReadInPlace,
  isUsersOwn,
  USER_FILES,
} from '../layout.ts';
import { HEADER_BYTES } from './cipher.ts';
import type { Vault } from './vault.ts';

/** What is being written, or belongs to a file beside it. */
const TRANSIENT =
  /^\.minicode-|(\.\d+\.tmp|\.sqlite(-journal|\.lock)|\.swp|~)$/;

interface Stamps {
  sealed: string | undefined;
  clear: string | undefined;
}

/**
 * The files of a vault that other programs must open, in clear in its stand-in
 * folder. Whichever side has changed since the last look is copied to the other.
 */
export class ClearCopies {
  private readonly known = new Map<string, Stamps>();
  /** How much of each journal is in its copy. */
  private readonly followed = new Map<
    string,
    { start: string; size: number }
  >();
  private readonly wanted = new Set<string>();
  private isPrepared = false;

  constructor(private readonly vault: Vault) {}

  /** Makes the stand-in folder, unless that has been done. Many subcommands need none. */
  prepare(): string {
    const { root } = this.vault;
    if (this.isPrepared) return root;
    makeTempDirAt(root);
    this.isPrepared = true;
    // It comes first, since the folder is removed at exit too.
    process.prependOnceListener('exit', () => this.saveEdits());
    process.once('exit', removeIfKilled(root, ownerFileOf(root)));
    return root;
  }

  sync(path: string): void {
    this.prepare();
    this.wanted.add(path);
    this.visit(path);
  }

  /** What has been asked for, and what people edit unless it is read in place. */
  syncAll(): void {
    if (!this.isPrepared) return;
    const { root } = this.vault;
    for (const path of this.wanted) this.visit(path);
    for (const name of this.namesIn(root)) {
      const path = join(root, name);
      if (isUsersOwn(name) && !isReadInPlace(name)) this.visit(path);
      else this.saveEdits(path);
      // The sandbox opens it to commands only if it is there from the start.
      if (name.toLowerCase() === USER_FILES.skills) this.makeFolder(path);
    }
  }

  /** Seals the copies that have changed. A search index is left to whoever has it open. */
  saveEdits(path = this.vault.root): void {
    if (!this.isPrepared) return;
    const name = this.vault.nameOf(path);
    if (isDatabase(name) && !isUsersOwn(name.replace(/\/.*/, ''))) return;
    try {
      const stats = statOf(path);
      if (stats?.isDirectory()) {
        for (const one of listFolder(path))
          if (!TRANSIENT.test(one)) this.saveEdits(join(path, one));
      } else if (stats && isOpenedByOthers(name)) this.saveNow(path);
    } catch (error) {
      this.vault.report(messageOf(error));
    }
  }

  /**
   * As `sync` for one file, but it throws if the copy cannot be made. Otherwise
   * an empty or older file would be changed, and then sealed over the real one.
   */
  openNow(path: string): void {
    this.prepare();
    this.syncFile(path);
  }

  /** Seals a clear copy that has changed. Unlike `sync`, it throws if it cannot. */
  saveNow(path: string): void {
    const clear = clearStamp(path);
    if (clear && clear !== this.known.get(path)?.clear) this.syncFile(path);
  }

  /** Whether `path` has been copied out. */
  has(path: string): boolean {
    return this.known.has(path);
  }

  /** Whether a write to `path` has to reach a clear copy too. */
  covers(path: string): boolean {
    const name = this.vault.nameOf(path);
    return isReadInPlace(name) ? existsSync(path) : isOpenedByOthers(name);
  }

  makeFolder(folder: string): void {
    this.prepare();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** Both sides hold the same now. */
  settle(path: string): void {
    this.followed.delete(path);
    this.known.set(path, this.stampsOf(path));
  }

  /** The clear copies that were there at the last look, and are gone. */
  removed(): string[] {
    return [...this.known]
      .filter(([path, { clear }]) => clear && !existsSync(path))
      .map(([path]) => path);
  }

  /** Replaces the clear copy with what the vault holds. */
  refresh(path: string): void {
    const { vault } = this;
    const sealed = statOf(vault.fileOf(path));
    if (sealed) {
      this.makeFolder(dirname(path));
      replaceFile(path, vault.read(path));
      // A stick keeps no modes, and a skill may bring a script.
      if (readStart(path, 2).toString() === '#!') chmodSync(path, 0o700);
    } else rmSync(path, { force: true });
    this.settle(path);
  }

  private namesIn(folder: string): string[] {
    const names = new Set([...this.vault.list(folder), ...listFolder(folder)]);
    return [...names].filter((name) => !TRANSIENT.test(name));
  }

  private visit(path: string): void {
    const { vault } = this;
    try {
      const isFolder = [path, vault.fileOf(path)].some((one) =>
        statOf(one)?.isDirectory(),
      );
      if (!isFolder) this.syncFile(path);
      else for (const name of this.namesIn(path)) this.visit(join(path, name));
    } catch (error) {
      vault.report(messageOf(error));
    }
  }

  /** A clear copy that is gone is made again, since a temp folder may be cleaned. */
  private syncFile(path: string): void {
    const { vault } = this;
    const [was, now] = [this.known.get(path), this.stampsOf(path)];
    const isEdited = now.clear !== undefined && now.clear !== was?.clear;
    if (!isEdited) {
      const isStale = now.sealed !== was?.sealed || (now.sealed && !now.clear);
      // A stick that is pulled out has not deleted its files.
      if (!isStale || !existsSync(vault.folder)) return;
      if (now.sealed && isJournal(path))
        this.follow(path, now.clear !== undefined);
      else this.refresh(path);
      return;
    }
    // SQLite is in the middle of a change.
    if (!vault.writable || existsSync(`${path}-journal`)) return;
    if (now.sealed && now.sealed !== was?.sealed && !isDatabase(path))
      keepAside(vault, path);
    vault.write(path, piecesOf(path), true);
    this.settle(path);
  }

  /** A hook is given the session's log at each step, so only its new lines are decrypted. */
  private follow(path: string, hasCopy: boolean): void {
    const file = this.vault.fileOf(path);
    const { size } = lstatSync(file);
    const start = readStart(file, HEADER_BYTES).toHex();
    const was = this.followed.get(path);
    const from =
      hasCopy && was?.start === start && was.size <= size ? was.size : 0;
    const lines = this.vault.open(path, readRange(file, from, size - from));
    this.followed.delete(path);
    this.makeFolder(dirname(path));
    if (from > 0) appendFileSync(path, lines);
    else replaceFile(path, [lines]);
    this.settle(path);
    // A write that failed halfway is made again in the same place.
    if (lines.at(-2) !== 0) this.followed.set(path, { start, size });
  }

  /** Each write has a new nonce, which tells more than a stick's coarse dates. */
  private stampsOf(path: string): Stamps {
    const file = this.vault.fileOf(path);
    const sealed = statOf(file);
    return {
      sealed:
        sealed && `${sealed.size}:${readStart(file, HEADER_BYTES).toHex()}`,
      clear: clearStamp(path),
    };
  }
}

/** Saves the vault's version of a file that is about to be replaced by another. */
export function keepAside(vault: Vault, path: string): void {
  const aside = `${path}.${Date.now()}.old`;
  vault.write(aside, vault.read(path), true);
  vault.report(
    `There were two versions of ${vault.nameOf(path)}. The one that was in the vault is kept as ${vault.nameOf(aside)}.`,
  );
}

function clearStamp(path: string): string | undefined {
  const stats = statOf(path);
  return stats?.isFile()
    ? `${stats.size}:${stats.mtimeMs}:${stats.ino}`
    : undefined;
}

function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}
