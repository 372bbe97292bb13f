import { copiesOf } from './copies.ts';
import { CHUNK_BYTES, idOfFile } from './file-bytes.ts';
import type { Pace } from './pace.ts';
import {
  type FileState,
  hasCopy,
  MAX_FILE_BYTES,
  type State,
  withCopyOf,
} from './state.ts';
import type { Store } from './store.ts';
import type { Zone } from './zones.ts';

const MIB = 1 << 20;
/** Source and private files each have this much, so that neither crowds out the other. */
const MAX_BYTES = 256 * MIB;
/** Extra room for small files, so that data cannot crowd out the source. */
const SMALL_FILE_RESERVE = 64 * MIB;
const TIME_LIMIT_MS = 30_000;
/** Up to here, copying is quicker than asking git what it holds. */
const COPIES_BEFORE_GIT = 100;

/** Decides, file by file, how one walk keeps a content, within the budgets. */
export class Capture {
  /** What the copies take so far: those of source files, and of private ones. */
  readonly bytes: [number, number] = [0, 0];
  private readonly started = Date.now();
  private count = 0;

  constructor(
    private readonly store: Store,
    private readonly pace: Pace,
  ) {}

  /** `known` is the file's earlier state. If `state` has an id, it is unchanged. */
  async keep(
    file: string,
    state: FileState,
    known: State,
    zone: Zone,
  ): Promise<FileState> {
    // Git cannot give back the files that it is made of.
    const kept = await this.choose(file, state, known, zone !== 'git');
    if (kept.chunks) this.bytes[kept.private ? 1 : 0] += kept.size;
    return kept;
  }

  private async choose(
    file: string,
    state: FileState,
    known: State,
    mayLend: boolean,
  ): Promise<FileState> {
    const { copies, blobs } = this.store;
    const { size } = state;
    const reused = (): FileState | false =>
      known.kind === 'file' &&
      state.id !== undefined &&
      known.id === state.id &&
      hasCopy(known) &&
      copies.isReusable(copiesOf(known)) &&
      withCopyOf(known, state);
    if (state.id?.startsWith('git-'))
      return reused() || copies.hold(file, state);
    if (size > MAX_FILE_BYTES) return state;
    if (Date.now() - this.started > TIME_LIMIT_MS) return reused() || state;

    const room = MAX_BYTES + (size < MIB ? SMALL_FILE_RESERVE : 0);
    const fits = this.bytes[state.private ? 1 : 0] + size <= room;
    // Git will not hold an ignored file either, so reading it would gain nothing.
    if (!fits && state.private) return reused() || state;

    let bytes: Buffer | undefined;
    state.id ??= await idOfFile(file, this.pace, (chunk) => {
      if (chunk.length === size && size < CHUNK_BYTES) bytes = chunk;
    });
    const same = reused();
    if (same) return same;
    const asksGit = mayLend && (++this.count > COPIES_BEFORE_GIT || size > MIB);
    if (asksGit && (await blobs.holds(state.id)))
      return { ...state, inGit: true };
    if (!fits) return state;
    return bytes
      ? copies.keepBytes(bytes, state)
      : copies.keep(file, state, this.pace, known);
  }
}
