import { DATABASE_FRAME_BYTES } from '../disk.ts';
import type { SealedFile } from './sealed-file.ts';
import type { Vault } from './vault.ts';

/** Where SQLite's header has the size of a page, and how many there are. */
const PAGE_SIZE_AT = 16;
const PAGE_COUNT_AT = 28;

/** The decrypted pages of one version of a sealed database. */
export class SealedPages {
  readonly pageBytes: number;
  readonly totalBytes: number;
  private readonly header: Buffer;
  private file: SealedFile | undefined;
  private index = 0;
  private frame: Buffer;

  constructor(
    private readonly vault: Vault,
    private readonly path: string,
  ) {
    const file = this.hold();
    if (file.frameBytes !== DATABASE_FRAME_BYTES)
      throw new Error('Its frames are too large to be read one by one.');
    this.header = file.header;
    this.frame = file.frame(0);
    this.pageBytes = this.frame.readUInt16BE(PAGE_SIZE_AT);
    this.totalBytes = this.pageBytes * this.frame.readUInt32BE(PAGE_COUNT_AT);
  }

  /** Call it before `read`, with no `await` in between. */
  open(): void {
    if (!(this.file ?? this.hold()).header.equals(this.header))
      throw new Error('Another process has changed it.');
  }

  /** The page may be used only until the next call. */
  readonly read = (number: number): Buffer => {
    const at = (number - 1) * this.pageBytes;
    const index = Math.floor(at / DATABASE_FRAME_BYTES);
    if (index !== this.index) {
      const next = (this.file as SealedFile).frame(index);
      // New memory costs as much as the decryption, so the last frame's is given back.
      (this.frame.buffer as ArrayBuffer).transfer(0);
      this.frame = next;
      this.index = index;
    }
    const start = at % DATABASE_FRAME_BYTES;
    return this.frame.subarray(start, start + this.pageBytes);
  };

  close(): void {
    this.file?.[Symbol.dispose]();
    this.file = undefined;
  }

  /** The file is held only briefly, since Windows lets nobody replace an open one. */
  private hold(): SealedFile {
    this.file = this.vault.openFile(this.path);
    queueMicrotask(() => this.close());
    return this.file;
  }
}
