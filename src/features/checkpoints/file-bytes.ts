import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Pace } from './pace.ts';

/** A large file is kept in chunks, so that only those that change are stored again. */
export const CHUNK_BYTES = 256 << 10;

/** Gives git's name for a content: it matches only a blob that is identical. */
export function newBlobHash(size: number): Bun.SHA1 {
  return new Bun.SHA1().update(`blob ${size}\0`);
}

/** Reads a file, and returns its id. `onChunk` may keep the chunks that it gets. */
export async function idOfFile(
  file: string,
  pace: Pace,
  onChunk?: (chunk: Buffer) => unknown,
): Promise<string> {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const hash = newBlobHash(size);
    const shared = onChunk
      ? undefined
      : Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    // It stops at the size that the file had, since a log may grow for ever.
    for (let left = size; left > 0; ) {
      const length = Math.min(left, CHUNK_BYTES);
      const buffer = shared?.subarray(0, length) ?? Buffer.allocUnsafe(length);
      const read = readSync(descriptor, buffer);
      const chunk = read < buffer.length ? buffer.subarray(0, read) : buffer;
      left = read > 0 ? left - read : 0;
      hash.update(chunk);
      if (onChunk) await onChunk(chunk);
      if (pace.due) await pace.pause();
    }
    return hash.digest('hex');
  } finally {
    closeSync(descriptor);
  }
}
