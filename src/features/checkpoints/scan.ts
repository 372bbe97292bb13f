import { readdirSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { isIgnored } from '../../platform/ignore-file.ts';
import { realPath } from '../../platform/paths.ts';
import { isSecretFile } from '../../services/secrets/file-names.ts';
import { outerRules, type Rules, withRules } from './ignored.ts';
import { lentFiles } from './lent.ts';
import { Signatures } from './signatures.ts';
import { type Entry, type FolderRow, Snapshot } from './snapshot.ts';
import {
  childPath,
  clockStep,
  type FileState,
  isGitName,
  type State,
  stateOf,
  statOf,
} from './state.ts';
import { readJson, type Store } from './store.ts';

const MIB = 1 << 20;
const MAX_BYTES = 256 * MIB;
/** Extra room for small files, so that data cannot crowd out the source. */
const SMALL_FILE_RESERVE = 64 * MIB;
const MAX_ENTRIES = 300_000;
const TIME_LIMIT_MS = 10_000;
/** Up to here, copying is quicker than asking git what it holds. */
const COPIES_BEFORE_GIT = 100;

type Found = [name: string, stats: Stats | undefined];

export function latestSnapshotId(store: Store): string | undefined {
  return readJson(join(store.dir, 'latest.json'));
}

export function scanNow(store: Store): Snapshot {
  const scan = new Scan(store);
  scan.run();
  return scan.snapshot;
}

/** One walk of the project, which reads only what changed since the last. */
export class Scan {
  readonly snapshot: Snapshot;
  /** Files and folders that did not fit the limits, or could not be read. */
  readonly missed: string[] = [];
  /** False if git failed to copy the files that it holds. */
  packed = true;
  private readonly lent: FileState[] = [];
  private readonly previous: Snapshot;
  private readonly previousId: string | undefined;
  private readonly dataDir: string;
  private readonly started = Date.now();
  private bytes = 0;
  private entries = 0;
  private copies = 0;

  constructor(private readonly store: Store) {
    this.snapshot = new Snapshot(store);
    this.previousId = latestSnapshotId(store);
    this.previous = Snapshot.load(store, this.previousId);
    this.dataDir = realPath(store.host.dataDir);
  }

  /** Breadth first, so that a limit cuts off the depths. Returns the id. */
  run(): string {
    const { store } = this;
    const queue: [string, Rules][] = [['', outerRules(store.root)]];
    using signatures = new Signatures(store.root, this.previous, this.started);
    for (const [folder, outer] of queue) {
      const rules = withRules(outer, join(store.root, folder));
      const row =
        !this.exhausted && this.rowOf(folder, signatures.of(folder), rules);
      if (!row) {
        this.missed.push(`${folder || '.'}/`);
        continue;
      }
      this.entries += row.entries;
      this.snapshot.folders.set(folder, row);
      for (const name of row.missed) this.missed.push(childPath(folder, name));
      for (const name of row.subfolders)
        queue.push([childPath(folder, name), rules]);
    }
    this.pack();
    const id = this.snapshot.save();
    if (id !== this.previousId)
      store.write(join(store.dir, 'latest.json'), JSON.stringify(id));
    return id;
  }

  private get exhausted(): boolean {
    return (
      this.entries > MAX_ENTRIES || Date.now() - this.started > TIME_LIMIT_MS
    );
  }

  private rowOf(
    folder: string,
    stamps: bigint,
    rules: Rules,
  ): FolderRow | undefined {
    const signature = stamps ? `${stamps}-${rules.signature}` : '';
    const known = this.previous.folders.get(folder);
    if (
      signature &&
      known?.signature === signature &&
      known.missed.length === 0
    ) {
      this.bytes += known.bytes;
      return known;
    }
    const found = list(join(this.store.root, folder));
    if (!found) return undefined;
    const bytesBefore = this.bytes;
    const entries = found.map(([name, stats]): [string, Entry] => [
      name,
      this.entryOf(childPath(folder, name), stats, rules),
    ]);
    const named = (kind: State['kind']): string[] =>
      entries
        .filter(([, { state }]) => state.kind === kind)
        .map(([name]) => name);
    return {
      listing: this.store.putJson(entries),
      signature,
      entries: found.length,
      subfolders: named('folder'),
      bytes: this.bytes - bytesBefore,
      missed: named('unknown'),
    };
  }

  /** A store without the marker has yet to copy what earlier walks left to git. */
  private pack(): void {
    const { store } = this;
    const marker = join(store.dir, 'packed');
    const isFirst = !statOf(marker);
    this.packed = store.packs.keep(
      isFirst ? lentFiles(this.snapshot) : this.lent,
    );
    if (isFirst) store.write(marker, '');
  }

  private isFresh(stats: Stats): boolean {
    return (
      !stats.isDirectory() &&
      Math.max(stats.mtimeMs, stats.ctimeMs) > this.started - clockStep(stats)
    );
  }

  private entryOf(path: string, stats: Stats | undefined, rules: Rules): Entry {
    if (!stats) return { state: { kind: 'unknown' }, stamp: '' };
    const file = join(this.store.root, path);
    if (
      file === this.dataDir ||
      isSecretFile(file) ||
      isIgnored(rules.levels, file, stats.isDirectory())
    ) {
      return { state: { kind: 'skipped' }, stamp: '' };
    }
    const stamp = stampOf(stats).join();
    const known = this.previous.entry(path);
    const unchanged =
      known.stamp === stamp && !known.fresh && known.state.kind === 'file';
    const state = unchanged
      ? known.state
      : this.capture(file, stats, known.state);
    if (state.kind === 'file' && !state.inGit) this.bytes += state.size;
    return { state, stamp, ...(this.isFresh(stats) && { fresh: true }) };
  }

  private capture(file: string, stats: Stats, known: State): State {
    const { store } = this;
    const room = MAX_BYTES + (stats.size < MIB ? SMALL_FILE_RESERVE : 0);
    const fits = this.bytes + stats.size <= room;
    const hopeless =
      stats.size > MAX_BYTES ||
      this.exhausted ||
      (!fits && known.kind === 'unknown');
    if (stats.isFile() && hopeless) return { kind: 'unknown' };
    const state = stateOf(file, stats);
    if (state.kind !== 'file') return state;
    if (known.kind === 'file' && known.id === state.id)
      return { ...known, mode: state.mode };
    const askGit = ++this.copies > COPIES_BEFORE_GIT || state.size > MIB;
    if (askGit && store.git.holds(state.id)) {
      this.lent.push(state);
      return { ...state, inGit: true };
    }
    if (!fits) return { kind: 'unknown' };
    try {
      return store.keep(file, state);
    } catch (error) {
      if (statOf(file)) throw error;
      return { kind: 'absent' };
    }
  }
}

/** A folder's dates follow its entries, which have stamps of their own. */
function stampOf(stats: Stats): number[] {
  const { mode, size, mtimeMs, ctimeMs, ino } = stats;
  return stats.isDirectory() ? [mode] : [mode, size, mtimeMs, ctimeMs, ino];
}

function list(dir: string): Found[] | undefined {
  try {
    return readdirSync(dir)
      .filter((name) => !isGitName(name))
      .map((name) => [name, statOf(dir + sep + name)]);
  } catch {
    return undefined;
  }
}
