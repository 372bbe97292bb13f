import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { Lock } from '../../platform/lock.ts';
import { fileOf } from './blobs.ts';
import { crc32OfStart, readRange, syncFile } from './disk.ts';
import { vaultOf } from './vaults.ts';

/** The lock that says which process may write the stored file at `path`. */
export function lockOn(path: string): Lock {
  // A lock is not encrypted, so in a vault it must not name the computer.
  const anonymous = vaultOf(path) !== undefined;
  return new Lock(fileOf(`${path}.lock`), { anonymous });
}

/** Stands for a journal's content up to some point, as it lies on the disk. */
export interface Position {
  bytes: number;
  crc32: number;
}

export interface Reading {
  text: string;
  /** Whether `text` is only what follows the position that was given. */
  isRest: boolean;
  end(): Position;
}

/** Another process has written to the file, or has the right to. */
export class TakenOverError extends Error {}

/**
 * An append-only file with one writer. It is open only during a write, so a
 * stick can be unmounted; and text is kept until it is synced, so a write that
 * failed, or that a pulled stick forgot, is made again.
 */
export class Journal {
  readonly lock: Lock;
  private readonly file: string;
  private exists = false;
  private locked = false;
  private syncedBytes = 0;
  private unsynced: Buffer[] = [];
  /** How much of `unsynced` is in the file; unknown after a failure. */
  private written: { lines: number; bytes: number } | undefined;

  constructor(readonly path: string) {
    this.lock = lockOn(path);
    this.file = fileOf(path);
  }

  /** False if another process is writing the file. */
  claim(): boolean {
    this.locked ||= this.lock.take();
    return this.locked;
  }

  /** As `read`, and makes the next record start a line after the file. */
  load(known?: Position): Reading {
    this.syncedBytes = statSync(this.file).size;
    this.exists = true;
    this.written = { lines: 0, bytes: 0 };
    const reading = this.read(known);
    const { text, isRest } = reading;
    if (text ? !text.endsWith('\n') : !isRest) this.add('\n');
    return reading;
  }

  add(text: string): void {
    const sealed = vaultOf(this.path)?.seal(this.path, text);
    this.unsynced.push(sealed ? Buffer.concat([...sealed]) : Buffer.from(text));
  }

  /**
   * All that was loaded and added, whether or not it has been written. What comes
   * before `known`, which is a line's end, is left out if it has not changed.
   */
  read(known?: Position): Reading {
    const { file, path, syncedBytes } = this;
    const isRest =
      known !== undefined &&
      known.bytes <= syncedBytes &&
      crc32OfStart(file, known.bytes) === known.crc32;
    const { bytes, crc32 } = isRest ? known : { bytes: 0, crc32: 0 };
    const synced =
      syncedBytes > bytes
        ? readRange(file, bytes, syncedBytes - bytes)
        : Buffer.alloc(0);
    const stored =
      this.unsynced.length > 0
        ? Buffer.concat([synced, ...this.unsynced])
        : synced;
    return {
      text: (vaultOf(path)?.open(path, stored) ?? stored).toString(),
      isRest,
      end: () => ({
        bytes: bytes + stored.length,
        crc32: Bun.hash.crc32(stored, crc32),
      }),
    };
  }

  write(sync: boolean): void {
    if (this.unsynced.length === 0) return;
    const before = this.written;
    this.written = undefined;
    const file = this.open();
    try {
      const { lines, bytes } = before ?? { lines: 0, bytes: 0 };
      const end = this.syncedBytes + bytes;
      if (before && fstatSync(file).size !== end) throw new TakenOverError();
      const data = Buffer.concat(this.unsynced.slice(lines));
      for (let at = 0; at < data.length; ) {
        at += writeSync(file, data, at, data.length - at, end + at);
      }
      if (sync) {
        syncFile(file);
        this.syncedBytes = end + data.length;
        this.unsynced = [];
      }
      this.written = {
        lines: this.unsynced.length,
        bytes: end + data.length - this.syncedBytes,
      };
    } finally {
      closeSync(file);
    }
  }

  private open(): number {
    if (!this.claim() || !this.lock.isMine()) {
      if (existsSync(dirname(this.file))) throw new TakenOverError();
      throw new Error('its folder is gone');
    }
    const file = openSync(this.file, this.exists ? 'r+' : 'wx', 0o600);
    this.exists = true;
    return file;
  }
}
