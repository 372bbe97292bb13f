import {
  closeSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { listFolder } from '../../platform/find-file.ts';

// Files as they lie on the disk, whether or not they are encrypted.

const CANNOT_SYNC = ['ENOSYS', 'ENOTSUP', 'EINVAL', 'EPERM'];
const CHECKSUM_PIECE_BYTES = 1 << 17;
export const PIECE_BYTES = 1 << 20;
/** A vault encrypts a database in small frames, since a search reads few of them. */
export const DATABASE_FRAME_BYTES = 1 << 14;

/** Undefined if there is no such file. */
export function readIfThere(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export function readRange(file: string, at: number, length: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, at));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined if the file is shorter. It holds little of the file at a time. */
export function crc32OfStart(file: string, length: number): number | undefined {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(CHECKSUM_PIECE_BYTES);
    let crc32 = 0;
    for (let left = length; left > 0; ) {
      const read = readSync(descriptor, buffer.subarray(0, left));
      if (read === 0) return undefined;
      crc32 = Bun.hash.crc32(buffer.subarray(0, read), crc32);
      left -= read;
    }
    return crc32;
  } finally {
    closeSync(descriptor);
  }
}

export function* piecesOf(file: string): Generator<Buffer> {
  for (let at = 0; ; ) {
    const piece = readRange(file, at, PIECE_BYTES);
    if (piece.length === 0) return;
    at += piece.length;
    yield piece;
  }
}

export function tempBeside(file: string): string {
  return `${file}.${process.pid}.tmp`;
}

/** Only for a process that has the sole right to write `files`. */
export function removeTempsBeside(files: string[]): void {
  const temps = new Set(files.map((file) => `${file}.tmp`));
  for (const folder of new Set(files.map(dirname)))
    for (const file of listFolder(folder).map((name) => join(folder, name)))
      if (temps.has(file.replace(/\.\d+\.tmp$/, '.tmp')))
        rmSync(file, { force: true });
}

/** Replaces the file at once. With `sync`, it also outlasts a power cut. */
export function replaceFile(
  file: string,
  pieces: Iterable<string | Uint8Array>,
  sync = false,
): void {
  const temp = tempBeside(file);
  try {
    const descriptor = openSync(temp, 'w', 0o600);
    try {
      for (const piece of pieces) writeFileSync(descriptor, piece);
      if (sync) syncFile(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temp, file);
  } catch (error) {
    rmSync(temp, { force: true });
    throw error;
  }
}

/** Some FAT drivers cannot sync. */
export function syncFile(descriptor: number): void {
  try {
    fdatasyncSync(descriptor);
  } catch (error) {
    if (!CANNOT_SYNC.includes(codeOf(error) ?? '')) throw error;
  }
}
