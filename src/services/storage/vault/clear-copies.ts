import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  rmSync,
  type Stats,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../platform/errors.ts';
import { listFolder, readStart } from '../../../platform/find-file.ts';
import { piecesOf, replaceFile } from '../disk.ts';
import { isDatabase, isOpenedByOthers, isUsersOwn } from '../layout.ts';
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
  private readonly wanted = new Set<string>();

  constructor(private readonly vault: Vault) {}

  sync(path: string): void {
    this.wanted.add(path);
    this.visit(path);
  }

  /** Settings, skills, memories and all else that people edit. */
  syncUserFiles(): void {
    const { root } = this.vault;
    for (const name of this.namesIn(root))
      if (isUsersOwn(name)) this.visit(join(root, name));
  }

  /** A search index is left to whoever has it open. */
  syncAll(): void {
    this.syncUserFiles();
    for (const path of this.wanted) if (!isDatabase(path)) this.visit(path);
  }

  /**
   * As `sync` for one file, but it throws if the copy cannot be made. Otherwise
   * an empty or older file would be changed, and then sealed over the real one.
   */
  openNow(path: string): void {
    this.syncFile(path);
  }

  /** Seals a clear copy that has changed. Unlike `sync`, it throws if it cannot. */
  saveNow(path: string): void {
    const { clear } = this.stampsOf(path);
    if (clear && clear !== this.known.get(path)?.clear) this.syncFile(path);
  }

  /** Whether a write to `path` has to reach a clear copy too. */
  covers(path: string): boolean {
    return isOpenedByOthers(this.vault.nameOf(path));
  }

  /** Both sides hold the same now. */
  settle(path: string): void {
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
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      replaceFile(path, vault.read(path));
      // A memory that states no date goes by its file's.
      utimesSync(path, sealed.atime, sealed.mtime);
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
      if (isStale && existsSync(vault.folder)) this.refresh(path);
      return;
    }
    // SQLite is in the middle of a change.
    if (!vault.writable || existsSync(`${path}-journal`)) return;
    if (now.sealed && now.sealed !== was?.sealed && !isDatabase(path))
      keepAside(vault, path);
    vault.write(path, piecesOf(path), true);
    this.settle(path);
  }

  /** Each write has a new nonce, which tells more than a stick's coarse dates. */
  private stampsOf(path: string): Stamps {
    const file = this.vault.fileOf(path);
    const [sealed, clear] = [statOf(file), statOf(path)];
    return {
      sealed:
        sealed && `${sealed.size}:${readStart(file, HEADER_BYTES).toHex()}`,
      clear: clear?.isFile()
        ? `${clear.size}:${clear.mtimeMs}:${clear.ino}`
        : undefined,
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

function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}
