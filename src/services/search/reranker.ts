import * as z from 'zod';
import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../config/index.ts';
import { type Endpoint, endpointFor, TooLarge } from './endpoint.ts';
import type { Hit } from './types.ts';

const BATCH = 32;
/** Every model takes this much, so a refusal of less has another cause. */
const MIN_LENGTH = 64;

/** Orders hits by a model's judgment, which becomes their score. */
type Reranker = (
  query: string,
  hits: readonly Hit[],
  signal?: AbortSignal,
) => Promise<Hit[]>;

/** Speaks the `/rerank` form that Cohere, Jina, vLLM and llama.cpp share. */
export function rerankerFor(
  config: Config,
  http: HttpClient,
): Reranker | undefined {
  const endpoint = endpointFor(config, http, 'rerank');
  if (!endpoint) return undefined;
  return async (query, hits, signal) => {
    const scores: number[] = [];
    for (let at = 0; at < hits.length; at += BATCH) {
      const texts = hits.slice(at, at + BATCH).map(({ text }) => text);
      scores.push(...(await judge(endpoint, query, texts, signal)));
    }
    return hits
      .map((hit, at) => ({ ...hit, score: scores[at] ?? 0 }))
      .sort((a, b) => b.score - a.score);
  };
}

/** A refused batch is halved, and a text refused alone is judged by its start. */
async function judge(
  endpoint: Endpoint,
  query: string,
  documents: string[],
  signal?: AbortSignal,
): Promise<number[]> {
  const result = z.object({ index: z.number(), relevance_score: z.number() });
  const { length } = documents;
  const reply = z.object({ results: z.array(result).length(length) });
  try {
    const { results } = await endpoint.post(
      { query, documents, top_n: length },
      reply,
      signal,
    );
    return results
      .sort((a, b) => a.index - b.index)
      .map((one) => one.relevance_score);
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    if (length > 1)
      return [
        ...(await judge(
          endpoint,
          query,
          documents.slice(0, length >> 1),
          signal,
        )),
        ...(await judge(endpoint, query, documents.slice(length >> 1), signal)),
      ];
    const [text = ''] = documents;
    const longest = Math.max(query.length, text.length);
    if (longest <= MIN_LENGTH) throw error;
    const shorten = (one: string): string =>
      one.slice(0, longest * 0.7).toWellFormed();
    return judge(endpoint, shorten(query), [shorten(text)], signal);
  }
}
