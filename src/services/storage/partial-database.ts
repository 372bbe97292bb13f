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

import { constants, Database } from 'bun:sqlite';
import { leavesOf, type RowRange, readOverflow } from './btree.ts';
import { SealedPages } from './vault/sealed-pages.ts';
import { SparseCopy } from './vault/sparse-copy.ts';
import type { Vault } from './vault/vault.ts';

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
export class PartialDatabase extends Database {
  private constructor(
    private readonly pages: SealedPages,
    private readonly copy: SparseCopy,
  ) {
    // As immutable, it takes no locks, and trusts no journal that lies beside it.
    super(
      `${Bun.pathToFileURL(copy.path).href}?immutable=1`,
      constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI,
    );
    copy.hide();
    // The pages are in memory already, so SQLite need not copy them once more.
    this.run(`PRAGMA mmap_size = ${pages.totalBytes}`);
  }

  /** Nothing if it cannot be read in part. */
  static of(vault: Vault, path: string): PartialDatabase | undefined {
    let copy: SparseCopy | undefined;
    try {
      const pages = new SealedPages(vault, path);
      copy = new SparseCopy(vault, pages);
      copy.copyTree(SCHEMA_ROOT, true);
      return new PartialDatabase(pages, copy);
    } catch {
      // Opening the whole file works, or says what is wrong.
      copy?.close();
      return undefined;
    }
  }

  /** Makes a table readable. */
  fetch(table: string, { ranges, hasShortRows }: Wanted = {}): void {
    const root = this.rootOf(table);
    this.pages.open();
    for (const range of ranges ?? [undefined])
      this.copy.copyTree(root, !hasShortRows, range);
  }

  /**
   * Every row as SQLite stores it, for a table that is too large to copy first.
   * Each buffer may be used only until the next is asked for.
   */
  *scan(table: string): Generator<Rows> {
    const { read } = this.pages;
    this.pages.open();
    for (const leaf of leavesOf(read, this.rootOf(table))) {
      const rows: Rows = { bytes: leaf.bytes, ids: [], ends: [] };
      const long: (() => Rows)[] = [];
      for (let cell = 0; cell < leaf.cells; cell++) {
        const id = leaf.rowid(cell);
        const row = leaf.payload(cell);
        if (row.spilled === 0) {
          rows.ids.push(id);
          rows.ends.push(row.end);
          continue;
        }
        const start = Buffer.from(leaf.bytes.subarray(row.start, row.end));
        long.push(() => {
          const bytes = Buffer.concat([start, readOverflow(row, read)]);
          return { bytes, ids: [id], ends: [bytes.length] };
        });
      }
      yield rows;
      for (const finish of long) yield finish();
    }
  }

  override close(): void {
    super.close();
    this.pages.close();
    this.copy.close();
  }

  private rootOf(table: string): number {
    const sql = 'SELECT rootpage FROM sqlite_master WHERE name = ?';
    return Number(this.query(sql).values(table)[0]?.[0]);
  }
}

/** Names the rows that the next query reads. A whole database needs no notice. */
export function prefetch(db: Database, table: string, wanted?: Wanted): void {
  if (db instanceof PartialDatabase) db.fetch(table, wanted);
}
