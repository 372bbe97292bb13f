import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { isCarried } from '../../platform/media.ts';
import { makeTempDir } from '../../platform/temp.ts';
import { isStored } from '../../services/storage/blobs.ts';
import {
  linkBlob,
  readLargeBlob,
  writeLargeBlob,
} from '../../services/storage/large-blobs.ts';
import { idOfFile, newBlobHash } from './file-bytes.ts';
import type { GitBlobs } from './git.ts';
import type { Pace } from './pace.ts';
import { PackReader, PackWriter } from './packs.ts';
import { type Chunk, type FileState, hasCopy, type State } from './state.ts';

/** Starts the name of a copy that is in the temp folder, not in the store. */
const TEMPORARY = '~';
export const PACKS = 'v2/packs';
export const LINKS = 'v2/git-objects';
/** The most of git's object files that is copied where they cannot be linked. */
const MAX_HISTORY_BYTES = 1 << 30;

/** A private folder on this computer, made on first use and removed at exit. */
export class TemporaryFolder {
  private made: string | undefined;

  get name(): string {
    this.made ??= TEMPORARY + basename(makeTempDir('checkpoints'));
    return this.made;
  }

  /** Whether a copy is in the temp folder of another minicode, which may end. */
  isAnothers(copy: string): boolean {
    return isTemporary(copy) && !copy.startsWith(`${this.made}/`);
  }
}

export function isTemporary(copy: string): boolean {
  return copy.startsWith(TEMPORARY);
}

/** The stored files that a state's content is in. */
export function copiesOf(state: State): string[] {
  if (state.kind !== 'file') return [];
  return state.copy ? [state.copy] : (state.chunks ?? []).map(([pack]) => pack);
}

/** Keeps the contents of files, and gives them back. */
export class Copies {
  readonly packs = new PackReader((name) => this.pathOf(name));
  /** Bytes that this instance has added to the store. */
  added = 0;
  private readonly lasting = this.writer(() => PACKS);
  private readonly temporary = this.writer(() => this.temp.name);
  private readonly present = new Map<string, boolean>();
  private carried: boolean | undefined;
  private historyBytes = 0;

  constructor(
    private readonly dir: string,
    readonly temp: TemporaryFolder,
    private readonly git: GitBlobs,
  ) {}

  pathOf(name: string): string {
    return isTemporary(name)
      ? join(tmpdir(), name.slice(TEMPORARY.length))
      : join(this.dir, name);
  }

  writer(folder: () => string): PackWriter {
    return new PackWriter(folder, (name) => this.pathOf(name));
  }

  /**
   * Whether a copy of this file has to stay on this computer. In a vault none
   * does: its paths lie in a temp folder, which is not carried.
   */
  mustStay(state: FileState): boolean {
    this.carried ??= isCarried(this.dir);
    return this.carried && state.private === true;
  }

  /** Copies a file in. Chunks that `earlier` has already are not stored again. */
  async keep(
    file: string,
    state: FileState,
    pace: Pace,
    earlier?: State,
  ): Promise<FileState> {
    const known = new Map<string | undefined, Chunk>();
    if (earlier?.kind === 'file' && this.isReusable(copiesOf(earlier)))
      for (const chunk of earlier.chunks ?? []) known.set(chunk[3], chunk);
    const chunks: Chunk[] = [];
    const id = await idOfFile(file, pace, async (bytes) => {
      chunks.push(await this.put(bytes, state, known));
    });
    const size = chunks.reduce((sum, [, , length]) => sum + length, 0);
    return { ...state, size, id, chunks };
  }

  /** For content that has been read already. */
  async keepBytes(bytes: Buffer, state: FileState): Promise<FileState> {
    return { ...state, chunks: [await this.put(bytes, state)] };
  }

  /**
   * Holds one of git's object files by a hard link, so that no command can
   * destroy history and yet the store does not grow by it.
   */
  async hold(file: string, state: FileState): Promise<FileState> {
    const inStore = `${LINKS}/${state.id}`;
    if (linkBlob(file, this.pathOf(inStore)))
      return { ...state, copy: inStore };
    const copy = `${this.temp.name}/${state.id}`;
    if (isStored(this.pathOf(copy)) || linkBlob(file, this.pathOf(copy)))
      return { ...state, copy };
    if (this.historyBytes + state.size > MAX_HISTORY_BYTES) return state;
    this.historyBytes += state.size;
    await writeLargeBlob(this.pathOf(copy), Bun.file(file).stream());
    return { ...state, copy };
  }

  /** Moves into the store a content that git or the temp folder holds. */
  async makeLasting(state: FileState): Promise<FileState> {
    const chunks: Chunk[] = [];
    for await (const bytes of this.read(state))
      chunks.push(await this.put(Buffer.from(bytes), state));
    return { ...state, chunks, copy: undefined, inGit: undefined };
  }

  async flush(): Promise<void> {
    await Promise.all([this.lasting.flush(), this.temporary.flush()]);
    this.present.clear();
  }

  has(state: FileState): boolean {
    return hasCopy(state) && copiesOf(state).every((one) => this.exists(one));
  }

  /** Whether a new checkpoint may rely on these copies. */
  isReusable(copies: readonly string[]): boolean {
    return copies.every(
      (one) => !this.temp.isAnothers(one) && this.exists(one),
    );
  }

  /** Throws, at the end at the latest, if it is not the content that was kept. */
  async *read(state: FileState): AsyncGenerator<Uint8Array> {
    const hash = newBlobHash(state.size);
    let size = 0;
    for await (const bytes of this.piecesOf(state)) {
      hash.update(bytes);
      size += bytes.length;
      yield bytes;
    }
    const isHashed = !state.id?.startsWith('git-');
    if (size !== state.size || (isHashed && hash.digest('hex') !== state.id))
      throw new Error(
        state.inGit ? 'git no longer has its content' : 'its copy is damaged',
      );
  }

  /** Nothing if the content is not to be had. */
  readWhole(state: FileState): Promise<Buffer | undefined> {
    return Array.fromAsync(this.read(state)).then(
      (pieces) => Buffer.concat(pieces),
      () => undefined,
    );
  }

  private async *piecesOf(state: FileState): AsyncGenerator<Uint8Array> {
    if (state.copy) yield* readLargeBlob(this.pathOf(state.copy));
    else if (state.inGit) yield (await this.git.read(state)) ?? Buffer.of();
    for (const chunk of state.chunks ?? [])
      yield this.packs.read(chunk) ?? Buffer.of();
  }

  private async put(
    bytes: Buffer,
    state: FileState,
    known?: Map<string | undefined, Chunk>,
  ): Promise<Chunk> {
    const isPart = known && bytes.length < state.size;
    const hash = isPart ? Bun.SHA1.hash(bytes, 'base64') : undefined;
    const same = hash && known?.get(hash);
    if (same) return same;
    const writer = this.mustStay(state) ? this.temporary : this.lasting;
    if (writer.full) await writer.next();
    const chunk = writer.add(bytes);
    this.added += bytes.length;
    if (hash) {
      chunk[3] = hash;
      known?.set(hash, chunk);
    }
    return chunk;
  }

  private exists(name: string): boolean {
    return this.present.getOrInsertComputed(name, () =>
      isStored(this.pathOf(name)),
    );
  }
}
