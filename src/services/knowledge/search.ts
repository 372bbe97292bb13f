import { messageOf } from '../../platform/errors.ts';
import { fuse, rerankerFor } from '../search/index.ts';
import type { Hit, Query, SearchIndex } from '../search/types.ts';
import type { KnowledgeBase } from './base.ts';
import { locate } from './places.ts';
import { type Ask, expandQuery, imaginePassage } from './stages.ts';

/** How many hits a later stage chooses from. */
const CANDIDATES = 30;
const MAX_DEPTH = 2000;

interface Citation {
  file: string;
  heading?: string;
  page?: number;
  line?: number;
  text: string;
  score: number;
}

interface SearchOptions {
  limit: number;
  /** Each overrides the `knowledge` setting of its name. */
  expand?: boolean;
  hyde?: boolean;
  rerank?: boolean;
  ask: Ask;
  /** False for a file whose hits are to be left out. */
  mayRead?(file: string): boolean;
  signal?: AbortSignal;
}

export async function searchKnowledge(
  base: KnowledgeBase,
  text: string,
  options: SearchOptions,
): Promise<Citation[]> {
  const { config, http } = base;
  const { limit, signal, ask, mayRead } = options;
  const indexes = await base.readable();
  if (indexes.length === 0) return [];
  const wants = (name: 'expand' | 'hyde' | 'rerank'): boolean | undefined =>
    options[name] ?? config.get((all) => all.knowledge?.[name]);
  const attempt = <T>(name: string, work: Promise<T>): Promise<T | undefined> =>
    work.catch((error) => {
      signal?.throwIfAborted();
      base.onNotice(`Searched without ${name}: ${messageOf(error)}`);
      return undefined;
    });

  const [others = [], passage] = await Promise.all([
    wants('expand') ? attempt('expansion', expandQuery(text, ask)) : [],
    wants('hyde') ? attempt('HyDE', imaginePassage(text, ask)) : undefined,
  ]);
  const rerank = wants('rerank') !== false && rerankerFor(config, http);
  const embeds = config.get((all) => all.embedding) !== undefined;
  const queries = [
    { text, passage },
    // With no vectors to compare, the imagined passage serves as keywords.
    ...(passage && !embeds ? [{ text: passage }] : []),
    ...others.map((other) => ({ text: other })),
  ];
  const staged = rerank || queries.length > 1;
  const depth = staged ? Math.max(limit, CANDIDATES) : limit;

  const lists: Hit[][] = [];
  for (const { index } of indexes) {
    for (const query of queries) {
      const whole = { ...query, limit: depth, signal };
      lists.push(await readableHits(base, index, whole, mayRead));
    }
  }
  const found = lists.filter((list) => list.length > 0);
  const hits = found.length > 1 ? fuse(found, depth) : (found[0] ?? []);
  const reranked =
    rerank && hits.length > 0
      ? await attempt('reranking', rerank(text, hits, signal))
      : undefined;
  return (reranked ?? hits).slice(0, limit).map(toCitation);
}

/** Hits whose source is a path. It looks further down for each that is left out. */
async function readableHits(
  { config }: KnowledgeBase,
  index: SearchIndex,
  query: Query,
  mayRead: SearchOptions['mayRead'],
): Promise<Hit[]> {
  for (let limit = query.limit; ; limit *= 4) {
    const all = await index.search({ ...query, limit });
    const hits = all
      .map((hit) => ({ ...hit, source: locate(hit.source, config.folders) }))
      .filter(({ source }) => mayRead?.(source) ?? true);
    if (hits.length >= query.limit || all.length < limit || limit > MAX_DEPTH)
      return hits.slice(0, query.limit);
  }
}

function toCitation({ source, meta, text, score }: Hit): Citation {
  return { file: source, ...meta, text, score };
}

/** Such as `guide.md, line 12, Setup > Proxy`, and the text below it. */
export function formatCitation(hit: Citation, file: string): string {
  const { page, line, heading, text } = hit;
  const place = [file, page && `page ${page}`, line && `line ${line}`, heading];
  return `[${place.filter(Boolean).join(', ')}]\n${text}`;
}
