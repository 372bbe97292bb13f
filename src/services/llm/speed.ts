import type { Timing } from './provider.ts';

/** Fewer tokens than these time the server's overhead, and not the model. */
const LEAST_READ = 32;
const LEAST_WRITTEN = 8;
/** About what it takes a small model to fix one function. */
const TASK = { read: 1000, written: 250 };

/** The model's speeds and what they mean, if the reply was long enough to tell. */
export function describeSpeed(timing: Timing | undefined): string | undefined {
  if (!timing) return undefined;
  const { readTokens, readMs, writtenTokens, writtenMs } = timing;
  if (readTokens < LEAST_READ || writtenTokens < LEAST_WRITTEN)
    return undefined;
  if (!readMs || !writtenMs) return undefined;
  const reads = (readTokens / readMs) * 1000;
  const writes = (writtenTokens / writtenMs) * 1000;
  const seconds = TASK.read / reads + TASK.written / writes;
  return `It reads ${rounded(reads)} tokens a second and writes ${rounded(writes)}, so a small fix takes about ${rounded(seconds)} s.`;
}

function rounded(value: number): number {
  return Number(value.toPrecision(2));
}
