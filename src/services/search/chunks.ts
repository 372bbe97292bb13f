import type { Database } from 'bun:sqlite';
import { Varints } from '../storage/btree.ts';
import { prefetch } from '../storage/partial-database.ts';
import type { Chunk, Hit, SourceInfo } from './types.ts';
import { indexTokens } from './words.ts';

export interface Content {
  version: string;
  chunks: readonly Chunk[];
}

export interface StoredChunk {
  id: number;
  context: string;
  text: string;
}

/** Chunks and, at the same places, their scores. */
export interface Scores {
  ids: number[];
  scores: number[];
}

interface Ranked {
  id: number;
  score: number;
}

export function listSources(db: Database): Map<string, SourceInfo> {
  prefetch(db, 'sources');
  const rows = db
    .query<SourceInfo & { source: string }, []>('SELECT * FROM sources')
    .all();
  return new Map(rows.map(({ source, ...info }) => [source, info]));
}

/** FTS5 keeps the number for BM25, at the start of its first row. */
export function countChunks(db: Database): number {
  prefetch(db, 'words_data', { ranges: [[1, 1]] });
  const sql = 'SELECT block FROM words_data WHERE id = 1';
  const [[totals]] = db.query(sql).values() as [[Uint8Array | null]];
  return totals ? new Varints(totals).next() : 0;
}

export function addSource(
  db: Database,
  source: string,
  { version, chunks }: Content,
): void {
  db.query('INSERT INTO sources VALUES (?, ?, ?)').run(
    source,
    version,
    chunks.length,
  );
  const addChunk = db.query('INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)');
  const addWords = db.query('INSERT INTO words (rowid, tokens) VALUES (?, ?)');
  for (const chunk of chunks) {
    // Half a surrogate pair would not be read back as it was tokenised.
    const text = chunk.text.toWellFormed();
    const context = chunk.context?.toWellFormed() ?? '';
    const row = addChunk.run(source, JSON.stringify(chunk.meta), context, text);
    addWords.run(row.lastInsertRowid, tokensOf(context, text));
  }
}

export function removeSource(db: Database, source: string): void {
  const chunks = db
    .query<StoredChunk, [string]>(
      'SELECT id, context, text FROM chunks WHERE source = ? ORDER BY id',
    )
    .all(source);
  for (const { id, context, text } of chunks) {
    db.query(
      "INSERT INTO words (words, rowid, tokens) VALUES ('delete', ?, ?)",
    ).run(id, tokensOf(context, text));
    db.query('DELETE FROM vectors WHERE id = ?').run(id);
    db.query('DELETE FROM chunks WHERE id = ?').run(id);
  }
  db.query('DELETE FROM sources WHERE source = ?').run(source);
}

function tokensOf(context: string, text: string): string {
  return indexTokens(`${context}\n${text}`).join(' ');
}

/** What it takes to be among the best `limit`. */
export function lowestOfBest(scores: readonly number[], limit: number): number {
  return new Float64Array(scores).sort().at(-limit) ?? -Infinity;
}

/** Ties go by source and place in it, so the order of indexing has no say. */
export function bestChunks(
  db: Database,
  { ids, scores }: Scores,
  limit: number,
): Ranked[] {
  const lowest = lowestOfBest(scores, limit);
  const best: Ranked[] = [];
  scores.forEach((score, at) => {
    if (score >= lowest) best.push({ id: ids[at] as number, score });
  });
  const tied = [...Map.groupBy(best, ({ score }) => score).values()]
    .filter((group) => group.length > 1)
    .flat();
  prefetchChunks(db, tied);
  const inOrder = db
    .query<{ id: number }, [string]>(
      'SELECT id FROM chunks WHERE id IN (SELECT value FROM json_each(?)) ORDER BY source, id',
    )
    .all(JSON.stringify(tied.map(({ id }) => id)));
  const places = new Map(inOrder.map(({ id }, place) => [id, place]));
  const placeOf = ({ id }: Ranked): number => places.get(id) ?? 0;
  return best
    .sort((a, b) => b.score - a.score || placeOf(a) - placeOf(b))
    .slice(0, limit);
}

export function readHits(db: Database, chunks: readonly Ranked[]): Hit[] {
  prefetchChunks(db, chunks);
  const read = db.query<
    { source: string; text: string; meta: string },
    [number]
  >('SELECT source, text, meta FROM chunks WHERE id = ?');
  return chunks.flatMap(({ id, score }) =>
    read.all(id).map((row) => ({ ...row, meta: JSON.parse(row.meta), score })),
  );
}

function prefetchChunks(db: Database, chunks: readonly Ranked[]): void {
  prefetch(db, 'chunks', { ranges: chunks.map(({ id }) => [id, id]) });
}
