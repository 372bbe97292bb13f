import { stemsOf } from '../stems.ts';
import { indexTokens, queryTokens } from '../words.ts';

const K1 = 1.2;
const B = 0.75;
/** Qdrant keeps no mean length, so a typical chunk's stands in for it. */
const TYPICAL_TERMS = 200;

interface SparseVector {
  indices: number[];
  values: number[];
}

/** BM25's weights for each text. Qdrant multiplies them by each term's IDF. */
export function chunkVectors(texts: readonly string[]): SparseVector[] {
  return countStems(texts.map((text) => indexTokens(text))).map((counts) => {
    const times = [...counts.values()];
    const length = times.reduce((sum, n) => sum + n, 0);
    const damping = K1 * (1 - B + (B * length) / TYPICAL_TERMS);
    return {
      indices: [...counts.keys()],
      values: times.map((n) => (n * (K1 + 1)) / (n + damping)),
    };
  });
}

export function queryVector(text: string): SparseVector {
  const indices = [...(countStems([queryTokens(text)])[0]?.keys() ?? [])];
  return { indices, values: indices.map(() => 1) };
}

/** Counts by the stem's hash. */
function countStems(texts: readonly string[][]): Map<number, number>[] {
  const counts = texts.map(() => new Map<number, number>());
  for (const { term, doc } of stemsOf(texts)) {
    const index = Bun.hash.xxHash32(term);
    counts[doc]?.set(index, (counts[doc].get(index) ?? 0) + 1);
  }
  return counts;
}
