import { dirname, isAbsolute, join, relative } from 'node:path';
import { isInside, realPath, withSlashes } from '../../platform/paths.ts';
import type { Access } from '../../protocol/access.ts';
import { lentFiles, mayRemoveGit } from './lent.ts';
import { Pauses } from './pauses.ts';
import { pruneIfDue } from './prune.ts';
import { namesOf } from './report.ts';
import { Scan, scanNow } from './scan.ts';
import { closeTurn, HEARTBEAT_MS, markOverlaps } from './settle.ts';
import type { Snapshot } from './snapshot.ts';
import {
  isCovered,
  isFileChange,
  isGitName,
  parentsOf,
  type State,
  stateNow,
  statOf,
} from './state.ts';
import { type Store, type TurnRecord, touch } from './store.ts';

/** Saves what one turn is about to change, on disk before it happens. */
export class Recorder {
  private readonly id = Bun.randomUUIDv7();
  private readonly started = Date.now();
  private readonly edits = new Map<string, State>();
  readonly pauses = new Pauses();
  /** Files that somebody else changed before a tool edited them. */
  private readonly shared = new Set<string>();
  private scanned = false;
  private snapshot?: { id: string; content: Snapshot };
  /** What the last command left, while nothing else of the turn has run since. */
  private current?: Snapshot;
  private latest?: Snapshot;
  /** What file tools have left since the latest snapshot. */
  private readonly written = new Map<string, State>();
  private readonly heartbeat: Timer;

  constructor(
    private readonly store: Store,
    private readonly turn: Pick<TurnRecord, 'session' | 'index' | 'prompt'>,
    private readonly warn: (text: string) => void,
  ) {
    this.heartbeat = setInterval(
      () => touch(store.turnFile(this.id)),
      HEARTBEAT_MS,
    ).unref();
  }

  before(accesses: readonly Access[]): void {
    const {
      snapshot,
      edits: { size },
    } = this;
    this.pauses.begin(accesses);
    this.current = undefined;
    for (const access of accesses) {
      if (access.kind === 'write') this.coverFile(access.path);
      else if (access.kind !== 'reach') this.coverProject();
      if (this.snapshot && mayRemoveGit(access))
        this.store.packs.keep(lentFiles(this.snapshot.content), Infinity);
    }
    if (this.snapshot !== snapshot || this.edits.size > size)
      this.store.saveTurn(this.record());
  }

  /** The files that the call with these accesses has just changed, if it ran something. */
  changedBy(accesses: readonly Access[]): string[] {
    const { store, written } = this;
    const previous = this.latest ?? this.snapshot?.content;
    if (!previous) return [];
    if (accesses.every(({ kind }) => kind === 'write')) {
      for (const path of accesses.flatMap((one) =>
        'path' in one ? one.path : [],
      )) {
        const name = withSlashes(relative(store.root, path));
        written.set(name, stateNow(store.root, name));
      }
      return [];
    }
    const now = scanNow(store);
    this.latest = this.current = now;
    const paths = new Set([
      ...written.keys(),
      ...previous.pathsThatMayDiffer(now),
      ...now.pathsThatMayDiffer(previous),
    ]);
    const changed = [...paths].filter((path) => {
      const before = written.get(path) ?? previous.entry(path).state;
      const after = now.entry(path).state;
      return (
        isFileChange({ path, before, after }) && !this.changedInPause(path)
      );
    });
    written.clear();
    return changed.sort();
  }

  /**
   * Returns those of `changed` that are not back as they were. If `quiet`, only
   * the turn's calls can have changed files, so their last scan still holds.
   */
  finish(changed: readonly string[] = [], quiet = false): string[] {
    clearInterval(this.heartbeat);
    if (!this.snapshot && this.edits.size === 0) return [...changed];
    const turn = closeTurn(
      this.store,
      this.record(),
      quiet ? this.current : undefined,
    );
    const differing = new Set([
      ...turn.changes.map(({ path }) => path),
      ...turn.uncovered,
    ]);
    const lasting = changed.filter(
      (path) => differing.has(path) || !this.covers(path),
    );
    for (const change of turn.changes) {
      const { path, after } = change;
      const isOthers =
        this.shared.has(path) ||
        (after.kind !== 'absent' && this.changedInPause(path));
      // Nothing matches this, so an undo asks first.
      if (isOthers) change.after = { kind: 'unknown' };
    }
    markOverlaps(this.store, turn, this.started);
    this.store.saveTurn(turn);
    pruneIfDue(this.store);
    // Background commands and hooks change files between the calls.
    const others = turn.changes.filter(isFileChange).map(({ path }) => path);
    return [...new Set([...lasting, ...others])];
  }

  private covers(path: string): boolean {
    if (isAbsolute(path)) return false;
    const entry =
      this.latest?.entry(path) ?? this.snapshot?.content.entry(path);
    return (
      this.edits.has(path) || (entry !== undefined && isCovered(entry.state))
    );
  }

  private record(): TurnRecord {
    const open = {
      pid: process.pid,
      snapshot: this.snapshot?.id,
      edits: [...this.edits],
    };
    return { ...this.turn, id: this.id, open, changes: [], uncovered: [] };
  }

  private changedInPause(path: string): boolean {
    try {
      return this.pauses.hold(statOf(join(this.store.root, path)));
    } catch {
      return false;
    }
  }

  private coverFile(file: string): void {
    const { root } = this.store;
    const path = withSlashes(relative(root, file));
    if (!path || !isInside(root, file) || path.split('/').some(isGitName))
      return;
    // Without a snapshot, the first edit saves the file with that change in it.
    const isSaved = this.snapshot || this.edits.has(path);
    if (isSaved && this.changedInPause(path)) this.shared.add(path);
    for (const one of [...parentsOf(path), path]) {
      if (!this.edits.has(one)) this.edits.set(one, this.stateAtStart(one));
    }
  }

  /** A command may have changed the file already; the snapshot knows. */
  private stateAtStart(path: string): State {
    const { store } = this;
    const known = this.snapshot?.content.entry(path).state;
    if (known && isCovered(known)) return known;
    const state = stateNow(store.root, path);
    return state.kind === 'file'
      ? store.keep(join(store.root, path), state)
      : state;
  }

  private coverProject(): void {
    if (this.scanned) return;
    this.scanned = true;
    const { root, host } = this.store;
    if (
      dirname(root) === root ||
      (host.home && isInside(root, realPath(host.home)))
    ) {
      this.warn(
        'Undo does not cover what commands change in a home or root folder. Edits by file tools are covered.',
      );
      return;
    }
    const scan = new Scan(this.store);
    this.snapshot = { id: scan.run(), content: scan.snapshot };
    if (!scan.packed)
      this.warn('Git could not copy its files, so undo needs .git for them.');
    if (scan.missed.length > 0) {
      this.warn(
        `Undo does not cover what commands do to these (too much to copy, or unreadable): ${namesOf(scan.missed)}.`,
      );
    }
  }
}
