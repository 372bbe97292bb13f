import { join } from 'node:path';
import { head } from '../../platform/clip.ts';
import { codeOf, messageOf } from '../../platform/errors.ts';
import { embedderFor, openIndex } from '../../services/search/index.ts';
import type {
  Chunk,
  Embedder,
  Hit,
  SearchIndex,
} from '../../services/search/types.ts';
import type { Memory } from './memory.ts';
import { closeTo, keywordsOf } from './relevance.ts';
import type { MemoryStore } from './store.ts';

const CANDIDATES = 30;
const VECTOR_CANDIDATES = 10;
const DEFAULT_WAIT_MS = 30_000;
const QUERY_CHARS = 4000;
const HALF_LIFE_MS = 90 * 86_400_000;
/** A long memory is found by the passage, which ends at a line if it can. */
const PASSAGE = /\S(?:.{0,599}$|.{0,599}\n|.{0,599}\s|.{0,599})/gsu;

export interface MemoryMatch extends Memory {
  /** The part of `text` that matched. */
  passage: string;
  score: number;
}

interface SearchTiming {
  /** How long the embedding server may take, before keywords alone decide. */
  waitMs: number;
  signal?: AbortSignal;
}

/** The memories that bear on `text`, best first. */
export async function searchMemories(
  store: MemoryStore,
  text: string,
  options: Partial<SearchTiming> & { memories?: readonly Memory[] } = {},
): Promise<MemoryMatch[]> {
  const { signal, waitMs = DEFAULT_WAIT_MS } = options;
  const all = options.memories ?? (await store.list());
  const memories = new Map(all.map((one) => [one.id, one]));
  if (memories.size === 0) {
    store.dropIndex();
    return [];
  }
  const query = head(text, QUERY_CHARS);
  const byWords = (): Promise<Hit[]> =>
    withIndex(store, undefined, async (index) => {
      await follow(index, memories);
      return index.search({ text: keywordsOf(query), limit: CANDIDATES });
    });
  const worded = await byWords().catch((error) => {
    if (codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
    store.dropIndex();
    return byWords();
  });
  return rank(
    [worded, await byMeaning(store, query, { waitMs, signal })],
    memories,
  );
}

async function withIndex<T>(
  store: MemoryStore,
  embedder: Embedder | undefined,
  use: (index: SearchIndex) => Promise<T>,
): Promise<T> {
  const path = join(store.indexDir, 'index.sqlite');
  const index = openIndex({ path, embedder });
  try {
    return await use(index);
  } finally {
    index.close();
  }
}

/** An id is a hash of the content, so an edit is one removal and one addition. */
async function follow(
  index: SearchIndex,
  memories: ReadonlyMap<string, Memory>,
): Promise<void> {
  const indexed = await index.sources();
  for (const id of indexed.keys())
    if (!memories.has(id)) await index.remove(id);
  for (const [id, { text }] of memories)
    if (!indexed.has(id)) await index.put(id, id, passagesOf(text));
}

function passagesOf(text: string): Chunk[] {
  return (text.match(PASSAGE) ?? []).map((one) => ({
    text: one.trim(),
    meta: {},
  }));
}

async function byMeaning(
  store: MemoryStore,
  text: string,
  patience: SearchTiming,
): Promise<Hit[]> {
  const embedder = embedderFor(store.services.config, store.services.http);
  if (!embedder) return [];
  const timeout = AbortSignal.timeout(patience.waitMs);
  const signal = AbortSignal.any([timeout, patience.signal ?? timeout]);
  try {
    const hits = await withIndex(store, embedder, async (index) => {
      await index.embedMissing({ signal });
      const query = { text: keywordsOf(text) || text, passage: text };
      return index.search({ ...query, limit: VECTOR_CANDIDATES, signal });
    });
    return await closeTo(text, hits, embedder, signal);
  } catch (error) {
    const why = timeout.aborted
      ? 'The embedding server is slow.'
      : messageOf(error);
    if (!patience.signal?.aborted)
      store.warn(`Memories were searched by keywords only. ${why}`);
    return [];
  }
}

/** Relevance is a hit's share of the best score, summed over the lists. */
function rank(
  lists: Hit[][],
  memories: ReadonlyMap<string, Memory>,
): MemoryMatch[] {
  const found = new Map<string, MemoryMatch>();
  for (const hits of lists) {
    for (const [id, [best]] of Map.groupBy(hits, ({ source }) => source)) {
      const memory = memories.get(id);
      if (!memory || !best) continue;
      const entry = found.get(id) ?? {
        ...memory,
        passage: best.text,
        score: 0,
      };
      entry.score += (best.score / (hits[0]?.score || 1)) * weightOf(memory);
      found.set(id, entry);
    }
  }
  return [...found.values()].sort((a, b) => b.score - a.score);
}

/** Age takes at most half, so that an old memory can still be found. */
function weightOf({ importance, created }: Memory): number {
  const age = Math.max(0, Date.now() - Date.parse(created));
  return (0.5 + importance) * (0.5 + 0.5 ** (1 + age / HALF_LIFE_MS));
}
