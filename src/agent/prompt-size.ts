import type { Model } from '../services/llm/model.ts';

const LARGE_WINDOW = 64_000;

/**
 * Whether a longer prompt costs this model little. The green folder's own model
 * reads slowly whatever its window. A window that is only assumed counts for a
 * hosted model, since a server on plain HTTP often has far less.
 */
export function hasRoomToSpare(model: Model): boolean {
  const { small, local, endpoint, contextWindow, windowSource } = model;
  if (small || local || contextWindow < LARGE_WINDOW) return false;
  return windowSource !== 'default' || /^https:/i.test(endpoint?.baseUrl ?? '');
}
