/** How a window is shared out, in tokens. Reserves are shares of it. */
interface Budget {
  /** A request past this is compacted first. */
  limit: number;
  /** A request past this leaves the model no room to reply. */
  ceiling: number;
  /** What the conversation may take beside the system prompt and the tools. */
  room: number;
}

export function budgetFor(window: number, fixed: number): Budget {
  const ceiling = window - Math.min(1024, window / 8);
  const usual = window - Math.min(20_000, window / 5);
  const limit = Math.min(
    ceiling,
    Math.max(usual, fixed + (ceiling - fixed) * 0.7),
  );
  return { limit, ceiling, room: Math.max(0, limit - fixed) };
}

/** The characters that the results of one reply may have together. */
export function batchLimit(window: number): number {
  return Math.round(Math.min(200_000, Math.max(3000, (window - 3000) * 1.6)));
}

export function resultLimit(window: number): number {
  return Math.min(50_000, Math.round(batchLimit(window) / 2));
}
