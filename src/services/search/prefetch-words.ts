/**
 * Names the rows that FTS5 reads to match some words, so that a vault decrypts
 * no others. See https://www.sqlite.org/fts5.html#fts5_data_structures.
 *
 * FTS5 keeps a few segments, each a sorted list of terms with their matches.
 * A segment is cut into numbered leaves, which are the rows of `words_data`.
 * `words_idx` says with which term a leaf starts.
 */
import type { Database } from 'bun:sqlite';
import { type RowRange, Varints } from '../storage/btree.ts';
import { PartialDatabase } from '../storage/partial-database.ts';
import { stemsOf } from './stems.ts';

/** The totals that BM25 needs, and the list of segments. */
const SUMMARY: RowRange = [1, 10];
/** A leaf's row id is its segment's number times this, plus its own number. */
const SEGMENT = 2 ** 37;
/** From here on, a segment's ids belong to the skip lists of its commonest terms. */
const SKIP_LISTS = 2 ** 36;

/** A skip list has levels, whose ids lie this far apart. A third takes gigabytes of one word. */
const LEVEL = 2 ** 31;

/** More matches than this are spread over most pages of the table of lengths. */
const FEW_MATCHES = 2000;
/** A page of that table holds about three times as many. */
const RUN_OF_CHUNKS = 512;

/** Terms are stored behind a "0", and a leaf's number beside a flag bit. */
const LEAVES_OF_TERMS = `
  WITH segments AS MATERIALIZED (SELECT DISTINCT segid AS id FROM words_idx),
    terms AS (SELECT CAST('0' || value AS BLOB) AS wanted FROM json_each(?))
  SELECT id, wanted,
    (SELECT pgno >> 1 FROM words_idx
      WHERE segid = id AND term <= wanted ORDER BY term DESC LIMIT 1),
    (SELECT pgno >> 1 FROM words_idx
      WHERE segid = id AND term > wanted ORDER BY term LIMIT 1)
  FROM segments, terms`;

export function prefetchWords(db: Database, tokens: readonly string[]): void {
  if (!(db instanceof PartialDatabase)) return;
  db.fetch('words_config');
  db.fetch('words_idx');
  const terms = stemsOf([tokens]).map(({ term }) => term);
  const rows = db.query(LEAVES_OF_TERMS).values(JSON.stringify(terms)) as [
    segment: number,
    term: Uint8Array,
    first: number,
    last: number | null,
  ][];
  const spans = rows.map(([segment, term, first, last]) => ({
    term,
    first: segment * SEGMENT + first,
    last: segment * SEGMENT + (last ?? LEVEL - 1),
  }));
  const starts = spans.map(({ first }): RowRange => [first, first]);
  db.fetch('words_data', { ranges: [SUMMARY, ...starts] });

  // The leaves up to the next term belong to the last one, which may be a far commoner word.
  const read = db.query('SELECT block FROM words_data WHERE id = ?');
  const ranges = spans
    .filter(({ term, first }) => {
      const leaf = read.values(first)[0]?.[0] as Uint8Array | undefined;
      return !leaf || Buffer.compare(lastTermOf(leaf), term) <= 0;
    })
    .flatMap(({ first, last }) =>
      [0, SKIP_LISTS, SKIP_LISTS + LEVEL].map(
        (offset): RowRange => [offset + first, offset + last],
      ),
    );
  db.fetch('words_data', { ranges });
}

/** The lengths of the chunks that match `expression`, of which there are at most `matches`. */
export function prefetchLengths(
  db: Database,
  expression: string,
  matches: number,
): void {
  if (!(db instanceof PartialDatabase) || matches === 0) return;
  const sql = `SELECT DISTINCT rowid / ${RUN_OF_CHUNKS} FROM words WHERE words MATCH ?`;
  const ranges =
    matches > FEW_MATCHES
      ? undefined
      : (db.query(sql).values(expression) as [number][]).map(
          ([run]): RowRange => [
            run * RUN_OF_CHUNKS,
            (run + 1) * RUN_OF_CHUNKS - 1,
          ],
        );
  db.fetch('words_docsize', { ranges, hasShortRows: true });
}

/**
 * A leaf ends with the distances between its terms. Each term but the first says
 * how many bytes it shares with the one before, and then gives the rest.
 */
function lastTermOf(leaf: Uint8Array): Uint8Array {
  const footer = ((leaf[2] as number) << 8) | (leaf[3] as number);
  const [distances, entry] = [new Varints(leaf, footer), new Varints(leaf)];
  const term = new Uint8Array(leaf.length);
  let length = 0;
  for (let start = 0; distances.at < leaf.length; ) {
    start += distances.next();
    entry.at = start;
    const shared = length > 0 ? entry.next() : 0;
    length = shared + entry.next();
    for (let at = shared; at < length; at++)
      term[at] = leaf[entry.at++] as number;
  }
  return term.subarray(0, length);
}
