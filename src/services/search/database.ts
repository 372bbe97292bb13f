import type { Database } from 'bun:sqlite';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { openStoredDatabase } from '../storage/database.ts';
import { DATABASE_FRAME_BYTES } from '../storage/disk.ts';
import { PartialDatabase } from '../storage/partial-database.ts';
import { TOKENIZER } from './words.ts';

const FORMAT = 1;
const LOCK_WAIT_MS = 30_000;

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
export function openDatabase(
  path: string,
  readOnly: boolean,
  { inPart = false } = {},
): Database {
  let db: Database | undefined;
  try {
    const part = inPart ? PartialDatabase.of(path) : undefined;
    db = part ?? openStoredDatabase(path, readOnly);
    db.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA temp_store = MEMORY`);
    if (!readOnly && !part) prepareForWriting(db);
    if (formatOf(db) === FORMAT) return db;
    throw new Error('it was not written by this version of minicode');
  } catch (error) {
    db?.close();
    throw new UsageError(
      `The search index ${path} cannot be opened: ${messageOf(error)}.`,
    );
  }
}

/** FTS5 only marks a removed word, until its parts are merged. */
export function dropRemovedWords(db: Database): void {
  db.run("INSERT INTO words (words) VALUES ('optimize')");
}

/** A copy that holds nothing which was removed, whole even while the index is written. */
export function snapshotIndex(from: string, to: string): void {
  using source = openDatabase(from, true);
  source.run('VACUUM INTO ?', [to]);
  using copy = openDatabase(to, false);
  dropRemovedWords(copy);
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
