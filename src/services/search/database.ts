import type { Database } from 'bun:sqlite';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { openStoredDatabase, viewSealedDatabase } from '../storage/database.ts';
import { DATABASE_FRAME_BYTES } from '../storage/disk.ts';
import { TOKENIZER } from './words.ts';

const FORMAT = 1;
const LOCK_WAIT_MS = 30_000;
/** Of about 4 KiB each. Fewer cost a search next to nothing. */
const LEAST_LEAVES_TO_MERGE = 50;

/** Chunk ids are never reused, so a late vector cannot land on other text. */
const SCHEMA = `
  CREATE TABLE sources (
    source TEXT PRIMARY KEY, version TEXT NOT NULL, chunks INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL,
    meta TEXT NOT NULL, context TEXT NOT NULL, text TEXT NOT NULL
  );
  CREATE INDEX chunks_by_source ON chunks (source);
  CREATE VIRTUAL TABLE words USING fts5(
    tokens, content = '',
    tokenize = ${TOKENIZER}
  );
  CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
  CREATE TABLE vector_space (model TEXT NOT NULL, dimension INTEGER NOT NULL);
  PRAGMA user_version = ${FORMAT};`;

/**
 * Keeps SQLite's rollback journal: a write-ahead log needs shared memory and
 * files beside the index even to read, which shares and read-only media lack.
 */
export function openDatabase(path: string, readOnly: boolean): Database {
  return checked(path, readOnly, () =>
    openStoredDatabase(path, readOnly),
  ) as Database;
}

/** For an index in a vault, a quicker form that can only be read. */
export function openView(path: string): Database | undefined {
  return checked(path, true, () => viewSealedDatabase(path));
}

function checked(
  path: string,
  readOnly: boolean,
  open: () => Database | undefined,
): Database | undefined {
  let db: Database | undefined;
  try {
    db = open();
    if (!db) return undefined;
    db.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA temp_store = MEMORY`);
    if (!readOnly) prepareForWriting(db);
    if (formatOf(db) === FORMAT) return db;
    throw new Error('it was not written by this version of minicode');
  } catch (error) {
    db?.close();
    throw new UsageError(
      `The search index ${path} cannot be opened: ${messageOf(error)}.`,
    );
  }
}

/**
 * Joins FTS5's segments into one. A search then looks for each word in one place,
 * and removed words, which until then are only marked, are gone.
 */
export function mergeWords(db: Database): void {
  db.run("INSERT INTO words (words) VALUES ('optimize')");
}

/** A merge rewrites all words, so it waits until they have grown by a quarter. */
export function isScattered(db: Database): boolean {
  const sql = 'SELECT count(*) FROM words_idx GROUP BY segid ORDER BY 1 DESC';
  const [largest = 0, ...others] = db.query(sql).values().flat() as number[];
  const leaves = others.reduce((sum, one) => sum + one, 0);
  return leaves > Math.max(largest / 4, LEAST_LEAVES_TO_MERGE);
}

/** A copy that holds nothing which was removed, whole even while the index is written. */
export function snapshotIndex(from: string, to: string): void {
  using source = openDatabase(from, true);
  source.run('VACUUM INTO ?', [to]);
  using copy = openDatabase(to, false);
  mergeWords(copy);
  copy.run('VACUUM');
}

function prepareForWriting(db: Database): void {
  db.run('PRAGMA secure_delete = ON');
  if (formatOf(db) !== 0) return;
  // A vault then decrypts no more than the pages that a search reads.
  db.run(`PRAGMA page_size = ${DATABASE_FRAME_BYTES}`);
  db.transaction(() => {
    // Another process may have come first.
    if (!db.query('SELECT 1 FROM sqlite_master').get()) db.run(SCHEMA);
  }).immediate();
}

function formatOf(db: Database): number {
  return numberFrom(db, 'PRAGMA user_version');
}

/** The one number that a statement yields, or 0. */
export function numberFrom(
  db: Database,
  sql: string,
  ...values: (string | number)[]
): number {
  return Number(db.query(sql).values(...values)[0]?.[0] ?? 0);
}
