import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { PIECE_BYTES } from '../disk.ts';
import { FRAME_OVERHEAD, frameLength, HEADER_BYTES } from './cipher.ts';

/**
 * An open file of a vault, other than a journal. It stays the same version
 * even if another process replaces the file meanwhile.
 */
export class SealedFile implements Disposable {
  /** Each write has a new nonce, so the first frame's header tells versions apart. */
  readonly header: Buffer;
  private readonly descriptor: number;
  private readonly storedBytes: number;
  private buffer: Buffer | undefined;

  constructor(
    file: string,
    /** Gives a frame's content, and throws if it is damaged. */
    private readonly decrypt: (frame: Buffer) => Buffer,
  ) {
    this.descriptor = openSync(file, 'r');
    this.storedBytes = fstatSync(this.descriptor).size;
    this.header = this.read(0, HEADER_BYTES);
  }

  /** The size of the first frame's content. */
  get frameBytes(): number {
    return frameLength(this.header) - FRAME_OVERHEAD;
  }

  /** The content of one frame, in a file whose frames are all of one size. */
  frame(index: number): Buffer {
    const length = frameLength(this.header);
    this.buffer ??= Buffer.allocUnsafe(length);
    const read = readSync(
      this.descriptor,
      this.buffer,
      0,
      length,
      index * length,
    );
    return this.decrypt(this.buffer.subarray(0, read));
  }

  /** The whole content. Small frames are joined, to be written with fewer calls. */
  *pieces(): Generator<Buffer> {
    for (let at = 0; at < this.storedBytes; ) {
      const contents: Buffer[] = [];
      for (
        const end = Math.min(at + PIECE_BYTES, this.storedBytes);
        at < end;
      ) {
        const length = frameLength(this.read(at, HEADER_BYTES)) || 0;
        contents.push(this.decrypt(this.read(at, length)));
        at += length;
      }
      yield contents.length > 1
        ? Buffer.concat(contents)
        : (contents[0] as Buffer);
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }

  private read(at: number, length: number): Buffer {
    const left = Math.max(0, this.storedBytes - at);
    const bytes = Buffer.allocUnsafe(Math.min(length, left));
    const read = readSync(this.descriptor, bytes, 0, bytes.length, at);
    return read < bytes.length ? bytes.subarray(0, read) : bytes;
  }
}
