import type { Database } from 'bun:sqlite';
import { countChunks, lowestOfBest, type Scores } from './chunks.ts';
import { numberFrom } from './database.ts';
import { prefetchLengths, prefetchWords } from './prefetch-words.ts';
import { queryTokens } from './words.ts';

/** A query may be a pasted page: this much is read, and its rarest words used. */
const MAX_TOKENS = 1000;
const MAX_WORDS = 48;
/** BM25 takes about a microsecond a chunk, so only this many are scored at first. */
const RARE_MATCHES = 10_000;
const PHRASE_WEIGHT = 0.2;
/** In FTS5's BM25, a word adds less than this many times its weight to a score. */
const MOST_GAIN = 2.2;
/** The weight that FTS5 gives to a word which is in half of the chunks, or more. */
const LEAST_WEIGHT = 1e-6;

interface Word {
  token: string;
  /** How many chunks hold it. */
  count: number;
  /** Its inverse document frequency. */
  weight: number;
}

type Ranking = Map<number, number>;

/**
 * BM25 for every chunk that can be among the best `limit`. Those that hold one
 * of the query's rarer words come first. The others are scored only if their
 * common words could add up to as much, a method known as MaxScore.
 */
export function keywordScores(
  db: Database,
  text: string,
  limit: number,
): Scores {
  const tokens = queryTokens(text).slice(0, MAX_TOKENS);
  prefetchWords(db, tokens);
  const words = rarestFirst(db, tokens).slice(0, MAX_WORDS);
  let matches = 0;
  const rare = words.filter(({ count }) => {
    matches += count;
    return matches <= RARE_MATCHES;
  });
  prefetchLengths(db, anyOf(words), matches);

  const first = Math.max(rare.length, 1);
  const ranking = scoreHolders(db, words, first, 0);
  for (const [id, score] of bm25(db, phrases(tokens, rare)))
    ranking.set(id, (ranking.get(id) ?? 0) + PHRASE_WEIGHT * score);

  const common = words.slice(first);
  const toBeat = lowestOfBest([...ranking.values()], limit);
  const needed = common.filter((_, at) => mostFrom(common.slice(at)) > toBeat);
  for (const [id, score] of scoreHolders(db, common, needed.length, toBeat))
    if (!ranking.has(id)) ranking.set(id, score);
  return { ids: [...ranking.keys()], scores: [...ranking.values()] };
}

function rarestFirst(db: Database, tokens: readonly string[]): Word[] {
  const sql = 'SELECT count(*) FROM words WHERE words MATCH ?';
  const chunks = countChunks(db);
  return tokens
    .map((token) => {
      const count = numberFrom(db, sql, quote(token));
      const weight = Math.log((chunks - count + 0.5) / (count + 0.5));
      return { token, count, weight: Math.max(weight, LEAST_WEIGHT) };
    })
    .filter(({ count }) => count > 0)
    .sort((a, b) => a.count - b.count);
}

/** No chunk scores this much by these words alone. */
function mostFrom(words: readonly Word[]): number {
  return MOST_GAIN * words.reduce((sum, { weight }) => sum + weight, 0);
}

/**
 * BM25 by all of `words`, for the chunks that hold one of the first `leading`.
 * Those that score less than `least` are left out.
 */
function scoreHolders(
  db: Database,
  words: readonly Word[],
  leading: number,
  least: number,
): Ranking {
  const held = words.slice(0, leading);
  if (held.length === 0) return new Map();
  const ranking: Ranking =
    mostFrom(held) > least ? bm25(db, anyOf(held), least) : new Map();
  // Beside a word with some weight, one with the least changes nothing.
  const others = words
    .slice(leading)
    .filter(
      ({ weight }) => weight > LEAST_WEIGHT || weight === words[0]?.weight,
    );
  if (others.length > 0)
    for (const [id, score] of bm25(
      db,
      `${anyOf(held)} AND ${anyOf(others)}`,
      least,
    ))
      ranking.set(id, score);
  return ranking;
}

/** The query's neighbouring words, to reward a text that has them side by side. */
function phrases(tokens: readonly string[], rare: readonly Word[]): string {
  const isRare = (token?: string): boolean =>
    rare.some((word) => word.token === token);
  return tokens
    .flatMap((token, at) =>
      isRare(token) && isRare(tokens[at + 1])
        ? quote(`${token} ${tokens[at + 1]}`)
        : [],
    )
    .join(' OR ');
}

function bm25(db: Database, expression: string, least = 0): Ranking {
  if (!expression) return new Map();
  const rows = db
    .query(
      `SELECT rowid, -bm25(words) AS score FROM words
       WHERE words MATCH ?1 AND (?2 <= 0 OR score >= ?2)`,
    )
    .values(expression, least);
  return new Map(rows as [number, number][]);
}

function anyOf(words: readonly Word[]): string {
  return `(${words.map(({ token }) => quote(token)).join(' OR ')})`;
}

/** Tokens are letters and digits only, so quotes keep out all query syntax. */
function quote(token: string): string {
  return `"${token}"`;
}
