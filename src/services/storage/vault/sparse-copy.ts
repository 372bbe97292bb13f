import { closeSync, ftruncateSync, openSync, rmSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BtreePage, type RowRange, readOverflow } from '../btree.ts';
import type { SealedPages } from './sealed-pages.ts';
import type { Vault } from './vault.ts';

/** Elsewhere, SQLite cannot go on reading a file that has been deleted. */
const READS_DELETED_FILES = process.platform === 'linux';

/** A file of a sealed database's size, which holds some of its pages in clear. */
export class SparseCopy {
  readonly path: string;
  private readonly descriptor: number;
  private isNamed = true;
  /** By number. Of a leaf, only the id of its last row is kept. */
  private readonly copied = new Map<number, BtreePage | number>();

  constructor(
    vault: Vault,
    private readonly pages: SealedPages,
  ) {
    // A deleted file leaves nothing behind, so it needs no private folder.
    const folder = READS_DELETED_FILES
      ? dirname(vault.root)
      : vault.copies.prepare();
    // The vault takes in no file with this prefix.
    this.path = join(folder, `.minicode-${Math.random()}`);
    this.descriptor = openSync(this.path, 'wx', 0o600);
  }

  /** Call it once SQLite has opened the file, and before any row is copied. */
  hide(): void {
    if (READS_DELETED_FILES) this.remove();
  }

  /**
   * The tree below page `number`, or its rows in `range` and the one after them.
   * True once it has come to the end of `range`.
   */
  copyTree(number: number, mayBeLong: boolean, range?: RowRange): boolean {
    if (this.copied.size === 0)
      ftruncateSync(this.descriptor, this.pages.totalBytes);
    const page = this.copied.get(number) ?? this.copyNode(number, mayBeLong);
    if (typeof page === 'number')
      return range !== undefined && page >= range[1];
    const first = range ? page.cellFor(range[0]) : 0;
    for (let cell = first; cell <= page.cells; cell++)
      if (this.copyTree(page.child(cell), mayBeLong, range)) return true;
    return false;
  }

  close(): void {
    closeSync(this.descriptor);
    this.remove();
  }

  private remove(): void {
    if (this.isNamed) rmSync(this.path, { force: true });
    this.isNamed = false;
  }

  /** SQLite would not notice zeros in an overflow page, so those always come along. */
  private copyNode(number: number, mayBeLong: boolean): BtreePage | number {
    const page = new BtreePage(this.copyPage(number), number);
    const kept = page.isLeaf
      ? page.cells && page.rowid(page.cells - 1)
      : page.copy();
    if (mayBeLong)
      for (const row of page.longRows())
        readOverflow(row, (next) => this.copyPage(next));
    this.copied.set(number, kept);
    return kept;
  }

  private copyPage(number: number): Buffer {
    const page = this.pages.read(number);
    const at = (number - 1) * page.length;
    if (writeSync(this.descriptor, page, 0, page.length, at) < page.length)
      throw new Error('The temp folder is full.');
    return page;
  }
}
