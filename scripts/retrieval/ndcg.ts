export const DEPTH = 10;

/** With binary gains. A document's second chunk takes a place and gains nothing. */
export function ndcg(
  ranked: readonly number[],
  relevant: ReadonlySet<number>,
): number {
  let gained = 0;
  let ideal = 0;
  for (let at = 0; at < DEPTH; at++) {
    const gain = 1 / Math.log2(at + 2);
    const id = ranked[at] ?? Number.NaN;
    if (relevant.has(id) && ranked.indexOf(id) === at) gained += gain;
    if (at < relevant.size) ideal += gain;
  }
  return gained / ideal;
}
