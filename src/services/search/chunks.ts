import type { Database } from 'bun:sqlite';
import { prefetch } from '../storage/partial-database.ts';
import { numberFrom } from './database.ts';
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

export function listSources(db: Database): Map<string, SourceInfo> {
  prefetch(db, 'sources');
  const rows = db
    .query<SourceInfo & { source: string }, []>('SELECT * FROM sources')
    .all();
  return new Map(rows.map(({ source, ...info }) => [source, info]));
}

/** FTS5's table of lengths has a row a chunk, and is the smallest that does. */
export function countChunks(db: Database): number {
  prefetch(db, 'words_docsize', { hasShortRows: true });
  return numberFrom(db, 'SELECT count(*) FROM words_docsize');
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
export function bestHits(
  db: Database,
  { ids, scores }: Scores,
  limit: number,
): Hit[] {
  const lowest = lowestOfBest(scores, limit);
  const best = new Map<number, number>();
  ids.forEach((id, at) => {
    const score = scores[at] ?? 0;
    if (score >= lowest) best.set(id, score);
  });
  prefetch(db, 'chunks', { ranges: [...best.keys()].map((id) => [id, id]) });
  const inOrder = db
    .query<{ id: number }, [string]>(
      'SELECT id FROM chunks WHERE id IN (SELECT value FROM json_each(?)) ORDER BY source, id',
    )
    .all(JSON.stringify([...best.keys()]));
  const read = db.query<
    { source: string; text: string; meta: string },
    [number]
  >('SELECT source, text, meta FROM chunks WHERE id = ?');
  return inOrder
    .map(({ id }) => ({ id, score: best.get(id) ?? 0 }))
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .flatMap(({ id, score }) =>
      read
        .all(id)
        .map((row) => ({ ...row, meta: JSON.parse(row.meta), score })),
    );
}
