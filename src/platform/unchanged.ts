import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from './errors.ts';
import { Lock } from './lock.ts';

const PIECE_BYTES = 256 * 1024;

export class FileChangedError extends Error {
  constructor(path: string) {
    super(
      `Another program keeps changing ${path}, so nothing was saved. Try again when it has finished.`,
    );
  }
}

export function lockBeside(path: string): string {
  const name = Bun.hash(basename(path).toLowerCase()).toString(36);
  return join(dirname(path), `.minicode-${name}.lock`);
}

/**
 * Runs `save` if the file holds `expected`, where null means no file. A lock
 * keeps other minicodes out. Other programs know nothing of it, so what they
 * write in the last moment is fetched from the file that was replaced.
 */
export async function ifUnchanged(
  path: string,
  expected: Uint8Array | null | undefined,
  save: () => Promise<void>,
): Promise<void> {
  if (expected === undefined) return save();
  using _ = await new Lock(lockBeside(path)).wait().catch((error) => {
    // The folder may be read-only or full although the file can be written.
    if (!codeOf(error)) throw error;
    return undefined;
  });
  if (existsSync(path) !== (expected !== null))
    throw new FileChangedError(path);
  if (expected === null) return save();

  using closing = new DisposableStack();
  const old = closing.adopt(openSync(path, 'r'), closeSync);
  if (!holds(old, expected)) throw new FileChangedError(path);
  // Windows cannot replace a file that is open.
  if (process.platform === 'win32') closing.dispose();
  await save();
  if (closing.disposed || !wasReplaced(old) || holds(old, expected)) return;
  const late = contentOf(old);
  if (late.subarray(0, expected.length).equals(expected))
    return appendFileSync(path, late.subarray(expected.length));
  writeFileSync(path, late);
  throw new FileChangedError(path);
}

/** Some FUSE drivers give no facts about a file that has lost its name. */
function wasReplaced(file: number): boolean {
  try {
    return fstatSync(file).nlink === 0;
  } catch {
    return false;
  }
}

/** Piece by piece, so that a large file is not in memory once more. */
function holds(file: number, expected: Uint8Array): boolean {
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  for (let at = 0; ; ) {
    const read = readSync(file, piece, 0, piece.length, at);
    if (read === 0) return at === expected.length;
    if (!piece.subarray(0, read).equals(expected.subarray(at, at + read)))
      return false;
    at += read;
  }
}

function contentOf(file: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(file).size);
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, 0));
}
