import { createHttpClient } from '../platform/http.ts';
import { loadConfig } from '../services/config/index.ts';
import type { Settings } from '../services/config/schema.ts';

/** Orders passages by a rerank endpoint's scores, best first. */
export async function rerank<T extends { text: string }>(
  query: string,
  passages: readonly T[],
  server: NonNullable<Settings['rerank']>,
): Promise<(T & { score: number })[]> {
  const { rerankerFor } = await import('../services/search/index.ts');
  const config = await loadConfig(
    { rerank: server },
    { readFiles: false, ephemeral: true },
  );
  const order = rerankerFor(config, createHttpClient(config.httpOptions()));
  if (!order) throw new TypeError('rerank needs a { baseUrl, model }.');
  const hits = await order(
    query,
    passages.map(({ text }, at) => ({
      source: `${at}`,
      text,
      meta: {},
      score: 0,
    })),
  );
  return hits.map(({ source, score }) => ({
    ...(passages[Number(source)] as T),
    score,
  }));
}
