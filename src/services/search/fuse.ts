import type { Hit } from './types.ts';

/** The usual constant: it keeps one list's first place from deciding alone. */
const RANK_OFFSET = 60;
/** How far down each ranking is read before they are fused. */
export const FUSION_DEPTH = 100;

/** Merges rankings by reciprocal rank. Ties go to the earlier list. */
export function fuseBy<T extends { score: number }>(
  keyOf: (one: T) => unknown,
  lists: readonly (readonly T[])[],
  limit: number,
): T[] {
  const merged = new Map<unknown, T>();
  for (const list of lists) {
    const seen = new Set<unknown>();
    for (const one of list) {
      const key = keyOf(one);
      if (seen.has(key)) continue;
      seen.add(key);
      const earlier = merged.get(key)?.score ?? 0;
      merged.set(key, {
        ...one,
        score: earlier + 1 / (RANK_OFFSET + seen.size),
      });
    }
  }
  return [...merged.values()].sort((a, b) => b.score - a.score).slice(0, limit);
}

/** The same for hits, which may come from several indexes. */
export function fuse(lists: readonly (readonly Hit[])[], limit: number): Hit[] {
  return fuseBy(
    ({ source, text, meta }) => JSON.stringify([source, text, meta]),
    lists,
    limit,
  );
}
