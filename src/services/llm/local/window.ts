import { totalmem } from 'node:os';

const SMALLEST = 4096;
const LARGEST = 65_536;
const UNSTATED = 8192;
const QUICK_TO_LOAD_BYTES = 3e9;
/** Of the memory that the weights leave free. */
const CACHE_SHARE = 1 / 3;
/** A key and a value, of 16 bits each. */
const BYTES_PER_DIMENSION = 4;

export function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** A larger window means loading the model again, which a large one does slowly. */
export function firstWindow(modelBytes: number): number {
  return modelBytes < QUICK_TO_LOAD_BYTES ? SMALLEST : SMALLEST * 4;
}

/** As many tokens as the model was trained for and `spareBytes` can cache. */
export function windowFor(
  shape: ReadonlyMap<string, number>,
  spareBytes: number,
): number {
  const heads = shape.get('attention.head_count') ?? 32;
  const width =
    shape.get('attention.key_length') ??
    (shape.get('embedding_length') ?? 4096) / heads;
  const bytesPerToken =
    (shape.get('block_count') ?? 32) *
    (shape.get('attention.head_count_kv') ?? heads) *
    width *
    BYTES_PER_DIMENSION;
  const fits = (spareBytes * CACHE_SHARE) / bytesPerToken;
  return Math.min(
    Math.max(Math.floor(fits / 1024) * 1024, SMALLEST),
    shape.get('context_length') ?? UNSTATED,
    LARGEST,
  );
}
