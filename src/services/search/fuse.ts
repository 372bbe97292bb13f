import type { Hit } from './types.ts';

/** The usual constant: it keeps one list's first place from deciding alone. */
const RANK_OFFSET = 60;
/** How far down each ranking is read before they are fused. */
export const FUSION_DEPTH = 100;

/** Merges rankings by reciprocal rank. Ties go to the earlier list. */
export function fuse(lists: readonly (readonly Hit[])[], limit: number): Hit[] {
  const merged = new Map<string, Hit>();
  for (const list of lists) {
    const seen = new Set<string>();
    for (const hit of list) {
      const key = JSON.stringify([hit.source, hit.text, hit.meta]);
      if (seen.has(key)) continue;
      seen.add(key);
      const earlier = merged.get(key)?.score ?? 0;
      merged.set(key, {
        ...hit,
        score: earlier + 1 / (RANK_OFFSET + seen.size),
      });
    }
  }
  return [...merged.values()].sort((a, b) => b.score - a.score).slice(0, limit);
}
