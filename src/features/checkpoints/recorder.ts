import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { isInside, realPath, withSlashes } from '../../platform/paths.ts';
import { Queue } from '../../platform/queue.ts';
import type { Access } from '../../protocol/access.ts';
import { touchBlob } from '../../services/storage/large-blobs.ts';
import { isFileChange, pathsToCompare } from './compare.ts';
import { Pace } from './pace.ts';
import { Pauses } from './pauses.ts';
import { pruneIfDue } from './prune.ts';
import { namesOf } from './report.ts';
import {
  nestedRepositories,
  outerRepositories,
  type Repositories,
  readRepositories,
} from './repositories.ts';
import { Scan } from './scan.ts';
import type { Snapshot } from './snapshot.ts';
import {
  type Chunk,
  hasCopy,
  isKnown,
  isSame,
  parentsOf,
  type State,
  stateNow,
  statOf,
} from './state.ts';
import type { Store, TurnRecord } from './store.ts';
import { closeTurn, HEARTBEAT_MS, markOverlaps } from './turn-end.ts';
import { Privacy } from './zones.ts';

const FIRST_PROGRESS_MS = 1500;
const PROGRESS_MS = 10_000;

export interface Observer {
  warn(text: string): void;
  progress?(text: string): void;
  signal?: AbortSignal;
}

interface Start {
  chunk: Chunk;
  snapshot: Snapshot;
  repositories: Repositories;
}

/** Saves what one turn is about to change, on disk before it happens. */
export class Recorder {
  readonly id = Bun.randomUUIDv7();
  readonly pauses = new Pauses();
  /** A call has run of whose changes nothing could be saved. */
  incomplete = false;
  private readonly started = Date.now();
  /** Children's calls run at the same time. */
  private readonly queue = new Queue();
  private readonly edits = new Map<string, State>();
  /** Files that somebody else changed before a tool edited them. */
  private readonly shared = new Set<string>();
  /** What file tools have left since the latest snapshot. */
  private readonly written = new Map<string, State>();
  private start?: Start;
  private latest?: Snapshot;
  /** Whether nothing of the turn has run since `latest` was taken. */
  private isCurrent = false;
  private heartbeat?: Timer;

  constructor(
    private readonly store: Store,
    private readonly turn: Pick<TurnRecord, 'session' | 'index' | 'prompt'>,
    private readonly observer: Observer,
  ) {}

  before(accesses: readonly Access[]): Promise<void> {
    this.pauses.begin(accesses);
    return this.queue.add(async () => {
      const { store, start, edits, incomplete } = this;
      const { size } = edits;
      this.isCurrent = false;
      // The record comes first, since it keeps other processes from pruning.
      if (!this.heartbeat) this.open();
      for (const access of accesses) {
        if (access.kind === 'write') await this.coverFile(access.path);
        else if (access.kind !== 'reach') await this.coverProject();
      }
      await store.copies.flush();
      const isNew = this.start !== start || this.incomplete !== incomplete;
      if (isNew || edits.size > size) store.saveTurn(this.record());
    });
  }

  /** The files that the call with these accesses has just changed, if it ran something. */
  changedBy(accesses: readonly Access[]): Promise<string[]> {
    return this.queue.add(async () => {
      const { store, written, latest } = this;
      if (!latest) return [];
      const pace = new Pace();
      const files = accesses.flatMap((one) =>
        one.kind === 'write' ? one.path : [],
      );
      if (files.length === accesses.length) {
        for (const path of files.map((file) => this.pathOf(file)))
          written.set(path, await stateNow(store.root, path, pace));
        return [];
      }
      const now = await new Scan(store, latest, 'glance', pace).run(
        store.roots,
      );
      this.latest = now;
      this.isCurrent = true;
      const paths = await pathsToCompare(latest, now, written.keys(), pace);
      const changed = [...paths].filter((path) => {
        const [first, last] = [latest.entry(path), now.entry(path)];
        const before = written.get(path) ?? first.state;
        return (
          !first.generated &&
          !last.generated &&
          isFileChange({ path, before, after: last.state }) &&
          !this.changedInPause(path)
        );
      });
      written.clear();
      return changed.sort().map((path) => this.shown(path));
    });
  }

  /** A file's bytes when the turn began: null if there was none. */
  async contentOf(file: string): Promise<Uint8Array | null | undefined> {
    const path = this.pathOf(file);
    const state =
      this.edits.get(path) ?? this.start?.snapshot.entry(path).state;
    if (state?.kind === 'absent') return null;
    return state?.kind === 'file'
      ? this.store.copies.readWhole(state)
      : undefined;
  }

  /**
   * Returns those of `changed` that are not back as they were. If `onlyCalls`, only
   * the turn's calls can have changed files, so their last scan still holds.
   */
  finish(
    changed: readonly string[] = [],
    onlyCalls = false,
  ): Promise<string[]> {
    return this.queue.add(async () => {
      const { store } = this;
      let turn: TurnRecord;
      try {
        turn = await this.close(onlyCalls);
        markOverlaps(store, turn, this.started);
        store.saveTurn(turn);
      } finally {
        clearInterval(this.heartbeat);
        store.turnLock(this.id).release();
      }
      await pruneIfDue(store);
      const differing = new Set([
        ...turn.changes.map(({ path }) => path),
        ...turn.uncovered,
      ]);
      const lasting = changed.filter(
        (path) => differing.has(path) || !this.covers(path),
      );
      // Background commands and hooks change files between the calls.
      const others = turn.changes
        .filter(isFileChange)
        .map(({ path }) => this.shown(path));
      return [...new Set([...lasting, ...others])];
    });
  }

  private open(): void {
    const { store, id } = this;
    store.saveTurn(this.record());
    store.turnLock(id).take();
    const beat = (): void => touchBlob(store.turnFile(id));
    this.heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  }

  private async close(onlyCalls: boolean): Promise<TurnRecord> {
    const { store, latest } = this;
    const start = this.start?.snapshot ?? store.loadSnapshot(undefined);
    const isComplete =
      onlyCalls &&
      this.isCurrent &&
      !latest?.folders
        .values()
        .some(({ subfolders }) =>
          subfolders.some(([, zone]) => zone === 'generated'),
        );
    const end =
      latest && !isComplete
        ? await new Scan(store, latest, 'look', new Pace()).run(store.roots)
        : (latest ?? start);
    const turn = await closeTurn(store, this.record(), [start, end]);
    for (const change of turn.changes) {
      const { path, after } = change;
      const isOthers =
        this.shared.has(path) ||
        (after.kind !== 'absent' && this.changedInPause(path));
      // Nothing matches this, so an undo asks first.
      if (isOthers) change.after = { kind: 'unknown' };
    }
    return turn;
  }

  private covers(path: string): boolean {
    if (isAbsolute(path)) return false;
    const entry = this.latest?.entry(path);
    return (
      this.edits.has(path) || (entry !== undefined && isKnown(entry.state))
    );
  }

  private record(): TurnRecord {
    const { id, start } = this;
    const open = {
      snapshot: start?.chunk,
      roots: this.store.roots,
      repositories: start?.repositories,
      edits: [...this.edits],
    };
    const incomplete = this.incomplete || undefined;
    return { ...this.turn, id, open, changes: [], uncovered: [], incomplete };
  }

  private pathOf(file: string): string {
    return withSlashes(relative(this.store.root, file));
  }

  /** Results name a file of another project folder by its absolute path. */
  private shown(path: string): string {
    return path.startsWith('../')
      ? withSlashes(resolve(this.store.root, path))
      : path;
  }

  private changedInPause(path: string): boolean {
    try {
      return this.pauses.hold(statOf(resolve(this.store.root, path)));
    } catch {
      return false;
    }
  }

  private async coverFile(file: string): Promise<void> {
    const path = this.pathOf(file);
    if (!path) return;
    // Without a snapshot, the first edit saves the file with that change in it.
    const isSaved = this.start || this.edits.has(path);
    if (isSaved && this.changedInPause(path)) this.shared.add(path);
    for (const one of [...parentsOf(path), path]) {
      if (!this.edits.has(one))
        this.edits.set(one, await this.stateAtStart(one));
    }
  }

  /** A command may have changed the file already; the snapshot knows. */
  private async stateAtStart(path: string): Promise<State> {
    const { root, copies } = this.store;
    const known = this.start?.snapshot.entry(path).state;
    if (known && (known.kind === 'file' ? hasCopy(known) : isKnown(known)))
      return known;
    const pace = new Pace(this.observer.signal);
    const state = await stateNow(root, path, pace);
    if (known?.kind === 'file' && !isSame(known, state)) return known;
    if (state.kind !== 'file' || !state.id) return state;
    const isOutside = !this.store.roots.some((one) =>
      isInside(resolve(root, one), resolve(root, path)),
    );
    if (isOutside || new Privacy(root).covers(path)) state.private = true;
    return copies.keep(resolve(root, path), state, pace);
  }

  private async coverProject(): Promise<void> {
    if (this.start || this.incomplete) return;
    const { store, observer } = this;
    const { root, host } = store;
    if (
      dirname(root) === root ||
      (host.home && isInside(root, realPath(host.home)))
    ) {
      this.incomplete = true;
      observer.warn(
        'Undo does not cover what commands change in a home or root folder. Edits by file tools are covered.',
      );
      return;
    }
    const outer = readRepositories(store, outerRepositories(store));
    let chunk = store.latestSnapshot();
    let previous = store.loadSnapshot(chunk);
    if (!(await store.blobs.hasCommits(previous.commits)))
      previous = store.loadSnapshot(undefined);
    let nextProgress = Date.now() + FIRST_PROGRESS_MS;
    const pace = new Pace(observer.signal, () => {
      if (Date.now() < nextProgress) return;
      nextProgress = Date.now() + PROGRESS_MS;
      observer.progress?.(`Saving a checkpoint: ${scan.entries} files so far.`);
    });
    const scan: Scan = new Scan(store, previous, 'keep', pace);
    const snapshot = await scan.run(store.roots);
    const isUnchanged =
      snapshot.folders.size === previous.folders.size &&
      snapshot.pathsThatMayDiffer(previous).next().done;
    if (!chunk || !isUnchanged) chunk = await store.saveSnapshot(snapshot);
    const nested = await readRepositories(store, nestedRepositories(snapshot));
    this.start = {
      chunk,
      snapshot,
      repositories: { ...nested, ...(await outer) },
    };
    this.latest = snapshot;
    if (scan.missed.length > 0) {
      observer.warn(
        `Undo cannot bring these back if a command changes them (too much to copy, or unreadable): ${namesOf(scan.missed)}.`,
      );
    }
  }
}
