/**
 * Names the rows that FTS5 reads to match some words, so that a vault decrypts
 * no others. See https://www.sqlite.org/fts5.html#fts5_data_structures.
 *
 * FTS5 keeps a few segments, each a sorted list of terms with their matches.
 * A segment is cut into numbered leaves, which are the rows of `words_data`.
 * `words_idx` says with which term a leaf starts.
 */
import type { Database } from 'bun:sqlite';
import { PartialDatabase, type RowRange } from '../storage/partial-database.ts';
import { stemsOf } from './stems.ts';

/** The totals that BM25 needs, and the list of segments. */
const SUMMARY: RowRange = [1, 10];
/** A leaf's row id is its segment's number times this, plus its own number. */
const SEGMENT = 2 ** 37;
/** From here on, a segment's ids belong to the skip lists of its commonest terms. */
const SKIP_LISTS = 2 ** 36;

/** Terms are stored behind a "0", and a leaf's number beside a flag bit. */
const LEAVES_OF_TERMS = `
  WITH segments AS MATERIALIZED (SELECT DISTINCT segid AS id FROM words_idx),
    terms AS (SELECT CAST('0' || value AS BLOB) AS wanted FROM json_each(?))
  SELECT id,
    (SELECT pgno >> 1 FROM words_idx
      WHERE segid = id AND term <= wanted ORDER BY term DESC LIMIT 1),
    (SELECT pgno >> 1 FROM words_idx
      WHERE segid = id AND term > wanted ORDER BY term LIMIT 1)
  FROM segments, terms`;

export function prefetchWords(db: Database, tokens: readonly string[]): void {
  if (!(db instanceof PartialDatabase)) return;
  db.fetch('words_config');
  db.fetch('words_idx');
  db.fetch('words_docsize', { hasShortRows: true });
  const terms = stemsOf([tokens]).map(({ term }) => term);
  const leaves = db.query(LEAVES_OF_TERMS).values(JSON.stringify(terms)) as [
    segment: number,
    first: number,
    last: number | null,
  ][];
  const ranges = [SUMMARY];
  const add = (segment: number, first: number, last: number): number =>
    ranges.push([segment * SEGMENT + first, segment * SEGMENT + last]);
  for (const [segment, first, last] of leaves)
    add(segment, first, last ?? SKIP_LISTS);
  for (const segment of new Set(leaves.map(([segment]) => segment)))
    add(segment, SKIP_LISTS, SEGMENT);
  db.fetch('words_data', { ranges });
}
