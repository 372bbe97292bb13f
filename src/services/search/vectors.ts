import type { Database } from 'bun:sqlite';
import {
  PartialDatabase,
  prefetch,
  type Rows,
} from '../storage/partial-database.ts';
import type { Scores, StoredChunk } from './chunks.ts';

const LITTLE_ENDIAN = true;
/** A stored vector is a float that scales it to length 1, then a byte a dimension. */
const SCALE_BYTES = 4;
const PAGE_BYTES = 256 * 1024;

/** All of an index's vectors are of one space. */
export interface Space {
  model: string;
  dimension: number;
}

export function spaceOf(db: Database): Space | null {
  prefetch(db, 'vector_space');
  return db.query<Space, []>('SELECT * FROM vector_space').get();
}

export function isInSpace(db: Database, { model, dimension }: Space): boolean {
  const stored = spaceOf(db);
  return stored?.model === model && stored.dimension === dimension;
}

/** Drops the vectors of any other space. */
export function enterSpace(db: Database, space: Space): void {
  if (isInSpace(db, space)) return;
  db.run('DELETE FROM vectors; DELETE FROM vector_space');
  db.query('INSERT INTO vector_space VALUES (?, ?)').run(
    space.model,
    space.dimension,
  );
}

/** The chunks that have no vector of `model`. */
export function missingIds(db: Database, model: string): number[] {
  const sql =
    spaceOf(db)?.model === model
      ? 'SELECT id FROM chunks WHERE id NOT IN (SELECT id FROM vectors)'
      : 'SELECT id FROM chunks';
  return db
    .query<{ id: number }, []>(sql)
    .all()
    .map(({ id }) => id)
    .sort((a, b) => a - b);
}

export function readChunks(
  db: Database,
  ids: readonly number[],
): StoredChunk[] {
  return db
    .query<StoredChunk, [string]>(
      'SELECT id, context, text FROM chunks WHERE id IN (SELECT value FROM json_each(?))',
    )
    .all(JSON.stringify(ids));
}

/** Does nothing if the chunk has gone meanwhile. */
export function storeVector(
  db: Database,
  id: number,
  vector: Float32Array,
): void {
  db.query(
    'INSERT OR REPLACE INTO vectors SELECT id, ? FROM chunks WHERE id = ?',
  ).run(quantise(vector), id);
}

function quantise(vector: Float32Array): Int8Array {
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  const bytes = new Int8Array(SCALE_BYTES + vector.length);
  if (largest === 0) return bytes;
  let squares = 0;
  for (let at = 0; at < vector.length; at++) {
    const step = Math.round(((vector[at] ?? 0) / largest) * 127);
    bytes[SCALE_BYTES + at] = step;
    squares += step * step;
  }
  new DataView(bytes.buffer).setFloat32(
    0,
    1 / Math.sqrt(squares),
    LITTLE_ENDIAN,
  );
  return bytes;
}

/** The cosine of `query` with every vector. */
export function vectorScores(db: Database, query: Float32Array): Scores {
  const wanted = quantise(query);
  const size = wanted.length;
  const ownScale = new DataView(wanted.buffer).getFloat32(0, LITTLE_ENDIAN);
  // The vector is its table's last column, so it ends a stored row too.
  const pages =
    db instanceof PartialDatabase ? db.scan('vectors') : readPages(db, size);
  const all: Scores = { ids: [], scores: [] };
  for (const page of pages) {
    const { buffer, byteOffset, length } = page.bytes;
    const bytes = new Int8Array(buffer, byteOffset, length);
    const view = new DataView(buffer, byteOffset, length);
    all.ids.push(...page.ids);
    for (const end of page.ends) {
      const scale = ownScale * view.getFloat32(end - size, LITTLE_ENDIAN);
      all.scores.push(scale * dot(wanted, bytes, end - size));
    }
  }
  return all;
}

/** One blob a page: an object for each row would cost more than the sums. */
function* readPages(db: Database, size: number): Generator<Rows> {
  const readPage = db.query<
    { ids: string; page: Uint8Array | null },
    [number, number]
  >(
    `SELECT json_group_array(id) AS ids, CAST(group_concat(vector, '') AS BLOB) AS page
     FROM (SELECT id, vector FROM vectors WHERE id > ? ORDER BY id LIMIT ?)`,
  );
  for (let ids: number[] = []; ; ) {
    const row = readPage.get(ids.at(-1) ?? 0, Math.ceil(PAGE_BYTES / size));
    if (!row?.page) return;
    ids = JSON.parse(row.ids);
    yield { bytes: row.page, ids, ends: ids.map((_, at) => (at + 1) * size) };
  }
}

function dot(wanted: Int8Array, page: Int8Array, start: number): number {
  let sum = 0;
  for (let at = SCALE_BYTES; at < wanted.length; at++)
    sum =
      (sum + Math.imul(wanted[at] as number, page[start + at] as number)) | 0;
  return sum;
}
