/**
 * A vault is a data folder whose files and names are all encrypted.
 *
 * key-file.ts keeps its one key under the passphrase, a recovery key and an
 * escrow key. Once that is open (open.ts), a private temp folder stands in for
 * the data folder. The storage service hands every path below it to this file,
 * which gives the real file and encrypts it with cipher.ts. The stand-in holds
 * only clear-copies.ts: what editors, commands and SQLite must open themselves.
 * sealed-file.ts reads a large file in part; sealed-pages.ts and sparse-copy.ts
 * do so for a database. seal.ts moves files into a vault and out of it.
 */

import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { listFolder } from '../../../platform/find-file.ts';
import { withSlashes } from '../../../platform/paths.ts';
import { writeErr } from '../../../platform/stdio.ts';
import { requireFolder } from '../../../platform/stored-folder.ts';
import { DATABASE_FRAME_BYTES, PIECE_BYTES, replaceFile } from '../disk.ts';
import { isDatabase, isJournal, vaultFolder } from '../layout.ts';
import { DamagedError } from '../vaults.ts';
import { Frames, isSealedName, Names, subkey } from './cipher.ts';
import { ClearCopies } from './clear-copies.ts';
import { SealedFile } from './sealed-file.ts';

/** What a journal's reader finds in place of a damaged record. */
const DAMAGED_LINE = Buffer.from('\0\n');

export class Vault {
  readonly folder: string;
  readonly copies = new ClearCopies(this);
  /** What opened it, which may open sealed API keys too. */
  passphrase: string | undefined;
  /** Until a run that may store things uses it, nothing is written. */
  writable = false;
  private readonly frames: Frames;
  private readonly names: Names;
  private readonly reported = new Set<string>();

  constructor(
    readonly dataDir: string,
    /** The temp folder that stands in for `dataDir`. */
    readonly root: string,
    readonly key: Buffer,
  ) {
    this.folder = vaultFolder(dataDir);
    this.frames = new Frames(subkey(key, 'content'));
    this.names = new Names(subkey(key, 'name'), subkey(key, 'name iv'));
  }

  /** From the data folder, with slashes. */
  nameOf(path: string): string {
    return withSlashes(path.slice(this.root.length + 1));
  }

  /** The real file or folder of a stored path. */
  fileOf(path: string): string {
    let file = this.folder;
    for (const name of path.slice(this.root.length).split(sep))
      if (name) file += sep + this.names.seal(name);
    return file;
  }

  list(folder: string): string[] {
    return listFolder(this.fileOf(folder))
      .map((stored) => this.openName(folder, stored))
      .filter((name) => name !== undefined);
  }

  /** Nothing for the key files, a file that is being written, or a damaged name. */
  openName(folder: string, stored: string): string | undefined {
    if (!isSealedName(stored)) return undefined;
    const name = this.names.open(stored);
    if (name === undefined)
      this.report(
        `A name in ${this.nameOf(folder) || 'the top'} of the vault is damaged, so that file is lost.`,
      );
    return name;
  }

  makeFolder(folder: string): void {
    // Where a stick was, nothing may be made on the disk beneath it.
    requireFolder(this.folder);
    mkdirSync(this.fileOf(folder), { recursive: true, mode: 0o700 });
  }

  /** A journal gets a frame for each line, so that damage costs only that line. */
  *seal(path: string, data: string | Uint8Array): Generator<Buffer> {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    const context = Buffer.from(this.nameOf(path));
    const byLine = isJournal(path);
    const most = isDatabase(path) ? DATABASE_FRAME_BYTES : PIECE_BYTES;
    for (let at = 0; at < bytes.length; ) {
      const end = byLine
        ? bytes.indexOf(10, at) + 1 || bytes.length
        : at + most;
      yield this.frames.seal(bytes.subarray(at, end), context);
      at = end;
    }
  }

  /** Throws if it is damaged, unless it is a journal. */
  open(path: string, sealed: Buffer): Buffer {
    const context = Buffer.from(this.nameOf(path));
    const pieces = this.frames
      .openAll(sealed, context)
      .map(
        (piece) => piece ?? (isJournal(path) ? DAMAGED_LINE : this.fail(path)),
      );
    return pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
  }

  /** The first frame, or nothing if it is damaged or cut off. */
  openFirst(path: string, sealed: Buffer): Buffer {
    const context = Buffer.from(this.nameOf(path));
    return this.frames.open(sealed, context) ?? Buffer.alloc(0);
  }

  /** The whole frames in a stretch of the file. */
  openPart(path: string, sealed: Buffer): Buffer {
    const frames = this.frames.openAll(sealed, Buffer.from(this.nameOf(path)));
    return Buffer.concat(frames.filter((piece) => piece !== undefined));
  }

  /** A file's content, without holding all of it. */
  *read(path: string): Generator<Buffer> {
    if (isJournal(path))
      return yield this.open(path, readFileSync(this.fileOf(path)));
    using file = this.openFile(path);
    yield* file.pieces();
  }

  openFile(path: string): SealedFile {
    const context = Buffer.from(this.nameOf(path));
    return new SealedFile(
      this.fileOf(path),
      (frame) => this.frames.open(frame, context) ?? this.fail(path),
    );
  }

  write(
    path: string,
    pieces: Iterable<string | Uint8Array>,
    sync = false,
  ): void {
    this.makeFolder(dirname(path));
    const sealed = Iterator.from(pieces).flatMap((one) => this.seal(path, one));
    replaceFile(this.fileOf(path), sealed, sync);
  }

  report(problem: string): void {
    if (!this.reported.has(problem)) writeErr(`minicode: ${problem}`);
    this.reported.add(problem);
  }

  private fail(path: string): never {
    const problem = `${this.nameOf(path)} in the vault is damaged, and cannot be read.`;
    this.report(problem);
    throw new DamagedError(problem);
  }
}
