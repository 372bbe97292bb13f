import type { Database } from 'bun:sqlite';
import { countChunks, type Scores } from './chunks.ts';
import { numberFrom } from './database.ts';
import { queryTokens } from './words.ts';

/** A query may be a pasted page: this much is read, and its rarest words used. */
const MAX_TOKENS = 1000;
const MAX_WORDS = 48;
/** BM25 takes about a microsecond a chunk, so these bound a search's time. */
const RARE_MATCHES = 10_000;
const MAX_FILLERS = 20_000;
const PHRASE_WEIGHT = 0.2;

interface Word {
  token: string;
  /** How many chunks hold it. */
  count: number;
}

type Ranking = Map<number, number>;

/**
 * BM25 for the chunks that hold one of the query's rarer words; its common
 * words only add to their scores. In a small index every word is rare.
 */
export function keywordScores(
  db: Database,
  text: string,
  limit: number,
): Scores {
  const tokens = queryTokens(text).slice(0, MAX_TOKENS);
  const words = rarestFirst(db, tokens).slice(0, MAX_WORDS);
  let matches = 0;
  const rare = words.filter(({ count }) => {
    matches += count;
    return matches <= RARE_MATCHES;
  });
  const common = words.slice(rare.length);

  let ranking =
    rare.length > 0 ? byRare(db, rare, common) : byCommon(db, common);
  if (ranking.size < limit && common.length > 0)
    ranking = new Map([...bm25(db, anyOf(words), MAX_FILLERS), ...ranking]);
  for (const [id, score] of bm25(db, phrases(tokens, rare)))
    ranking.set(id, (ranking.get(id) ?? 0) + PHRASE_WEIGHT * score);
  return { ids: [...ranking.keys()], scores: [...ranking.values()] };
}

function rarestFirst(db: Database, tokens: readonly string[]): Word[] {
  const sql = 'SELECT count(*) FROM words WHERE words MATCH ?';
  return tokens
    .map((token) => ({ token, count: numberFrom(db, sql, quote(token)) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => a.count - b.count);
}

function byRare(db: Database, rare: Word[], common: Word[]): Ranking {
  const ranking = bm25(db, anyOf(rare));
  // FTS5's BM25 gives no weight to a word that is in most chunks.
  const half = common.length > 0 ? countChunks(db) / 2 : 0;
  const weighty = common.filter(({ count }) => count < half);
  if (weighty.length > 0)
    for (const [id, score] of bm25(db, `${anyOf(rare)} AND ${anyOf(weighty)}`))
      ranking.set(id, score);
  return ranking;
}

/** With no rare word to lead, a chunk must hold the least common and another. */
function byCommon(db: Database, words: Word[]): Ranking {
  const groups = [words.slice(0, 1), words.slice(1)].map(anyOf);
  return bm25(db, groups.filter(Boolean).join(' AND '));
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

/** To SQLite, a limit of -1 is none. */
function bm25(db: Database, expression: string, most = -1): Ranking {
  if (!expression) return new Map();
  const rows = db
    .query('SELECT rowid, -bm25(words) FROM words WHERE words MATCH ? LIMIT ?')
    .values(expression, most);
  return new Map(rows as [number, number][]);
}

function anyOf(words: readonly Word[]): string {
  const quoted = words.map(({ token }) => quote(token));
  return quoted.length > 0 ? `(${quoted.join(' OR ')})` : '';
}

/** Tokens are letters and digits only, so quotes keep out all query syntax. */
function quote(token: string): string {
  return `"${token}"`;
}
