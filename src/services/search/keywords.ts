import type { Database } from 'bun:sqlite';
import type { Scores } from './chunks.ts';
import { queryTokens } from './words.ts';

export function keywordScores(
  db: Database,
  text: string,
  _limit: number,
): Scores {
  const phrases = queryTokens(text)
    .slice(0, 64)
    .map((token) => `"${token}"`);
  if (phrases.length === 0) return { ids: [], scores: [] };
  const rows = db
    .query<{ id: number; score: number }, [string]>(
      'SELECT rowid AS id, -bm25(words) AS score FROM words WHERE words MATCH ?',
    )
    .all(phrases.join(' OR '));
  return {
    ids: rows.map(({ id }) => id),
    scores: rows.map(({ score }) => score),
  };
}
