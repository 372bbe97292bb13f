/**
 * Reads a large database in a vault without decrypting all of it.
 *
 * `bun:sqlite` can only open a real file. So it gets a sparse one of the right
 * size, and the caller names the rows that a query will need before it runs the
 * query. btree.ts finds their pages, which are decrypted into their places.
 *
 * A row that was not named cannot give a wrong answer: its page is still all
 * zeros, which SQLite refuses as corrupt. The caller then opens the whole file.
 */
import { Database } from 'bun:sqlite';
import {
  closeSync,
  existsSync,
  ftruncateSync,
  openSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { blobInfo } from './blobs.ts';
import { BtreePage, leavesOf } from './btree.ts';
import { DATABASE_FRAME_BYTES, PIECE_BYTES } from './disk.ts';
import type { SealedFile } from './vault/sealed-file.ts';
import type { Vault } from './vault/vault.ts';
import { vaultOf } from './vaults.ts';

/** Both ends are included. */
export type RowRange = readonly [first: number, last: number];

interface Wanted {
  /** These rows and the one after each range, in place of the whole table. */
  ranges?: readonly RowRange[];
  /** No row can be longer than a page, so none needs looking at. */
  hasShortRows?: boolean;
}

/** Rows that lie in one buffer: their ids, and where each one ends. */
export interface Rows {
  bytes: Uint8Array;
  ids: number[];
  ends: number[];
}

const SCHEMA_ROOT = 1;
/** Where SQLite's header has the size of a page, and how many there are. */
const PAGE_SIZE_AT = 16;
const PAGE_COUNT_AT = 28;

/** The decrypted pages of one version of a sealed database. */
class SealedPages {
  readonly pageBytes: number;
  readonly totalBytes: number;
  private readonly header: Buffer;
  private file: SealedFile | undefined;
  private last: { index: number; content: Buffer };

  constructor(
    private readonly vault: Vault,
    private readonly path: string,
  ) {
    using file = vault.openFile(path);
    if (file.frameBytes !== DATABASE_FRAME_BYTES)
      throw new Error('Its frames are too large to be read one by one.');
    const content = file.frame(0);
    this.header = file.header;
    this.last = { index: 0, content };
    this.pageBytes = content.readUInt16BE(PAGE_SIZE_AT);
    this.totalBytes = this.pageBytes * content.readUInt32BE(PAGE_COUNT_AT);
  }

  /** The file is held only briefly, since Windows lets nobody replace an open one. */
  open(): Disposable {
    this.file = this.vault.openFile(this.path);
    if (this.file.header.equals(this.header)) return this.file;
    this.file[Symbol.dispose]();
    throw new Error('Another process has changed it.');
  }

  readonly read = (number: number): Buffer => {
    const at = (number - 1) * this.pageBytes;
    const index = Math.floor(at / DATABASE_FRAME_BYTES);
    if (index !== this.last.index)
      this.last = { index, content: (this.file as SealedFile).frame(index) };
    const start = at % DATABASE_FRAME_BYTES;
    return this.last.content.subarray(start, start + this.pageBytes);
  };
}

export class PartialDatabase extends Database {
  private readonly copied = new Map<number, BtreePage>();

  private constructor(
    private readonly pages: SealedPages,
    private readonly copy: string,
    private readonly descriptor: number,
  ) {
    super(copy, { readonly: true });
  }

  /** Nothing if the whole file is at hand, is small, or cannot be read in part. */
  static of(path: string): PartialDatabase | undefined {
    const vault = vaultOf(path);
    if (!vault || existsSync(path)) return undefined;
    if ((blobInfo(path)?.size ?? 0) < PIECE_BYTES) return undefined;
    // The vault takes in no file with this prefix.
    const copy = join(vault.root, `.minicode-${Math.random()}`);
    let db: PartialDatabase | undefined;
    try {
      const pages = new SealedPages(vault, path);
      db = new PartialDatabase(pages, copy, openSync(copy, 'wx', 0o600));
      ftruncateSync(db.descriptor, pages.totalBytes);
      db.copyTree(SCHEMA_ROOT);
      return db;
    } catch {
      // Opening the whole file works, or says what is wrong.
      db?.close();
      return undefined;
    }
  }

  /** Makes a table readable. */
  fetch(table: string, wanted: Wanted = {}): void {
    this.copyTree(this.rootOf(table), wanted);
  }

  /** Every row as SQLite stores it, for a table that is too large to copy first. */
  *scan(table: string): Generator<Rows> {
    const { read } = this.pages;
    const open = (number: number): BtreePage =>
      new BtreePage(read(number), number);
    using _ = this.pages.open();
    for (const leaf of leavesOf(open, this.rootOf(table))) {
      const rows: Rows = { bytes: leaf.bytes, ids: [], ends: [] };
      for (let cell = 0; cell < leaf.cells; cell++) {
        const payload = leaf.payload(cell);
        if (payload.spilled === 0) {
          rows.ids.push(leaf.rowid(cell));
          rows.ends.push(payload.end);
          continue;
        }
        const bytes = Buffer.concat([
          leaf.bytes.subarray(payload.start, payload.end),
          ...leaf.overflow(payload, read),
        ]);
        yield { bytes, ids: [leaf.rowid(cell)], ends: [bytes.length] };
      }
      yield rows;
    }
  }

  override close(): void {
    super.close();
    closeSync(this.descriptor);
    rmSync(this.copy, { force: true });
  }

  private rootOf(table: string): number {
    const sql = 'SELECT rootpage FROM sqlite_master WHERE name = ?';
    return Number(this.query(sql).values(table)[0]?.[0]);
  }

  private copyTree(root: number, { ranges, hasShortRows }: Wanted = {}): void {
    using _ = this.pages.open();
    const open = (number: number): BtreePage =>
      this.copyTreePage(number, !hasShortRows);
    if (!ranges) Array.from(leavesOf(open, root));
    for (const [first, last] of ranges ?? [])
      for (const leaf of leavesOf(open, root, first))
        if (leaf.cells > 0 && leaf.rowid(leaf.cells - 1) >= last) break;
  }

  /** SQLite would not notice zeros in an overflow page, so those always come along. */
  private copyTreePage(number: number, mayOverflow: boolean): BtreePage {
    return this.copied.getOrInsertComputed(number, () => {
      const page = new BtreePage(this.copyPage(number), number);
      if (mayOverflow) page.readOverflow((next) => this.copyPage(next));
      return page;
    });
  }

  private copyPage(number: number): Buffer {
    const page = this.pages.read(number);
    const at = (number - 1) * page.length;
    if (writeSync(this.descriptor, page, 0, page.length, at) < page.length)
      throw new Error('The temp folder is full.');
    return page;
  }
}

/** Names the rows that the next query reads. A whole database needs no notice. */
export function prefetch(db: Database, table: string, wanted?: Wanted): void {
  if (db instanceof PartialDatabase) db.fetch(table, wanted);
}
