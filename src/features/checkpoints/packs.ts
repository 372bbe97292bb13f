import { readBlob } from '../../services/storage/blobs.ts';
import { writeLargeBlob } from '../../services/storage/large-blobs.ts';
import type { Chunk } from './state.ts';

const PACK_BYTES = 2 << 20;
const CACHED_PACKS = 4;
const QUICKLY = { level: 1 };

type PathOf = (name: string) => string;

/**
 * Joins small pieces into compressed files, since a stick is far slower to take
 * many files than one. A piece is found by its place, so there is no index.
 */
export class PackWriter {
  private name: string | undefined;
  private pieces: Uint8Array[] = [];
  private bytes = 0;
  private writing: Promise<void> | undefined;

  constructor(
    private readonly folder: () => string,
    private readonly pathOf: PathOf,
  ) {}

  /** The piece can be read once `flush` has resolved. */
  add(piece: Uint8Array): Chunk {
    this.name ??= `${this.folder()}/${crypto.randomUUID().slice(-12)}`;
    const chunk: Chunk = [this.name, this.bytes, piece.length];
    this.pieces.push(piece);
    this.bytes += piece.length;
    return chunk;
  }

  get full(): boolean {
    return this.bytes >= PACK_BYTES;
  }

  /** Starts the next pack. The last is written on another thread meanwhile. */
  async next(): Promise<void> {
    const { name, pieces, writing } = this;
    this.name = this.writing = undefined;
    this.pieces = [];
    this.bytes = 0;
    await writing;
    if (!name) return;
    this.writing = Bun.zstdCompress(Buffer.concat(pieces), QUICKLY).then(
      (packed) => writeLargeBlob(this.pathOf(name), [packed]),
    );
    // A failure is thrown by the next call.
    this.writing.catch(() => {});
  }

  async flush(): Promise<void> {
    await this.next();
    await this.next();
  }
}

export class PackReader {
  private readonly cache = new Map<string, Buffer>();

  constructor(private readonly pathOf: PathOf) {}

  /** Nothing if the pack is gone, or a power cut has torn it. */
  read([name, at, length]: Chunk): Buffer | undefined {
    const pack = this.cache.get(name) ?? unpack(this.pathOf(name));
    if (!pack) return undefined;
    this.cache.delete(name);
    this.cache.set(name, pack);
    const [oldest = ''] = this.cache.keys();
    if (this.cache.size > CACHED_PACKS) this.cache.delete(oldest);
    return pack.subarray(at, at + length);
  }
}

function unpack(path: string): Buffer | undefined {
  try {
    const packed = readBlob(path);
    return packed?.length ? Bun.zstdDecompressSync(packed) : undefined;
  } catch {
    return undefined;
  }
}
