import { readdirSync, type Stats } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { realPath } from '../../platform/paths.ts';
import { realDataDir } from '../../services/storage/vaults.ts';
import { Capture } from './capture.ts';
import { copiesOf, PACKS } from './copies.ts';
import { idOfFile } from './file-bytes.ts';
import { outerRules, type Rules, withRules } from './ignored.ts';
import type { Pace } from './pace.ts';
import type { PackWriter } from './packs.ts';
import { Signatures, signatureOf } from './signatures.ts';
import {
  type Entry,
  type FolderRow,
  type Listing,
  Snapshot,
} from './snapshot.ts';
import {
  childPath,
  clockStep,
  gitObjectId,
  hasCopy,
  identityOf,
  MAX_FILE_BYTES,
  stateOf,
  statOf,
} from './state.ts';
import type { Store } from './store.ts';
import { isPrivate, type Zone, zoneOf } from './zones.ts';

const MAX_ENTRIES = 1_000_000;
/** The most that a walk reads only to tell what has changed. */
const MAX_READ_BYTES = 1 << 30;
/** Git only ever adds and removes files there, which the folder's date shows. */
const LOOSE_OBJECTS = /\/objects\/[0-9a-f]{2}$/;

/**
 * `keep` copies what has no copy yet, and stores the snapshot. `look` only sees
 * what is there now. `glance` does the same, but for generated folders.
 */
type Purpose = 'keep' | 'look' | 'glance';

interface Folder {
  path: string;
  dir: string;
  zone: Zone;
  rules: Rules;
}

/** One walk of the project, which reads only what changed since `previous`. */
export class Scan {
  /** Files and folders that did not fit the limits, or could not be read. */
  readonly missed: string[] = [];
  entries = 0;
  private readonly snapshot: Snapshot;
  private readonly capture: Capture | undefined;
  private readonly listings: PackWriter;
  private readonly started = Date.now();
  private readable = MAX_READ_BYTES;
  /** The data folder and the other project folders, which are not entered. */
  private readonly apart: Set<string>;
  private readonly ownTemp = join(realPath(tmpdir()), 'minicode-');

  constructor(
    private readonly store: Store,
    private readonly previous: Snapshot,
    private readonly purpose: Purpose,
    private readonly pace: Pace,
  ) {
    this.snapshot = new Snapshot(store.copies.packs);
    this.capture = purpose === 'keep' ? new Capture(store, pace) : undefined;
    this.listings = store.copies.writer(() => PACKS);
    this.apart = new Set([
      realPath(realDataDir(store.host.dataDir)),
      store.root,
    ]);
  }

  /** Breadth first and generated folders last, so that a limit cuts off the least. */
  async run(roots: readonly string[]): Promise<Snapshot> {
    const { snapshot, previous, store, pace } = this;
    const queue = roots.map((path): Folder => {
      const dir = resolve(store.root, path);
      this.apart.add(dir);
      return { path, dir, zone: 'source', rules: outerRules(dir) };
    });
    const generated: Folder[] = [];
    using signatures = this.startSignatures();
    for (const list of [queue, generated]) {
      for (const folder of list) {
        if (pace.due) await pace.pause();
        const { path, dir, zone } = folder;
        if (zone === 'source') folder.rules = withRules(folder.rules, dir);
        const row = await this.rowOf(folder, signatures);
        if (!row) continue;
        this.entries += row.count;
        snapshot.folders.set(path, row);
        for (const name of row.missed) this.missed.push(childPath(path, name));
        for (const [name, zone] of row.subfolders) {
          (zone === 'generated' ? generated : list).push({
            path: childPath(path, name),
            dir: dir + sep + name,
            zone,
            rules: folder.rules,
          });
        }
      }
    }
    await Promise.all([this.listings.flush(), store.copies.flush()]);
    const commit = store.blobs.commit ?? [];
    snapshot.commits = [...new Set(previous.commits.concat(commit))];
    return snapshot;
  }

  private startSignatures(): Signatures {
    const rows = [...this.previous.folders].filter(
      ([path, { zone }]) =>
        !this.passesOver(zone) && !(zone === 'git' && LOOSE_OBJECTS.test(path)),
    );
    return new Signatures(
      rows.map(([path]) => resolve(this.store.root, path)),
      rows.reduce((sum, [, { count }]) => sum + count, 0),
      this.started,
    );
  }

  private passesOver(zone: Zone): boolean {
    return zone === 'generated' && this.purpose === 'glance';
  }

  private async rowOf(
    folder: Folder,
    signatures: Signatures,
  ): Promise<FolderRow | undefined> {
    const { path, dir, zone, rules } = folder;
    const known = this.previous.folders.get(path);
    if (this.passesOver(zone)) return known;
    const sign = (hash: bigint): string =>
      hash ? `${hash.toString(36)}-${zone}-${rules.signature}` : '';
    const byDate = zone === 'git' && LOOSE_OBJECTS.test(path);
    const quick = byDate ? this.dateOf(dir) : known && signatures.of(dir);
    if (quick && known?.signature === sign(quick) && this.mayReuse(known)) {
      if (this.capture) {
        this.capture.bytes[0] += known.bytes[0];
        this.capture.bytes[1] += known.bytes[1];
      }
      return known;
    }
    const names = this.entries < MAX_ENTRIES ? namesIn(dir) : undefined;
    if (!names) {
      if (zone !== 'generated') this.missed.push(`${path || '.'}/`);
      return undefined;
    }
    const [row, stats] = await this.list(folder, names);
    const hash = byDate ? quick : signatureOf(names, stats, this.started);
    return { ...row, signature: sign(hash ?? 0n) };
  }

  private dateOf(dir: string): bigint {
    const stats = tryStat(dir);
    return stats && !this.isFresh(stats)
      ? Bun.hash.wyhash(`${stats.ino}:${stats.ctimeMs}:${stats.mtimeMs}`)
      : 0n;
  }

  private mayReuse({ missed, copies }: FolderRow): boolean {
    if (!this.capture) return true;
    return missed.length === 0 && this.store.copies.isReusable(copies);
  }

  private async list(
    folder: Folder,
    names: string[],
  ): Promise<[Omit<FolderRow, 'signature'>, (Stats | undefined)[]]> {
    const { capture, pace } = this;
    const { zone } = folder;
    const known = this.previous.read(folder.path);
    const [open = 0, hidden = 0] = capture?.bytes ?? [];
    const entries: Listing = [];
    const allStats: (Stats | undefined)[] = [];
    const subfolders: FolderRow['subfolders'] = [];
    const missed: string[] = [];
    const copies = new Set<string>();
    for (const name of names) {
      if (pace.due) await pace.pause();
      const file = folder.dir + sep + name;
      const stats = tryStat(file);
      allStats.push(stats);
      const entry = stats?.isDirectory()
        ? this.folderEntry(folder, name, stats, subfolders)
        : await this.fileEntry(folder, name, stats, known?.get(name));
      entries.push([name, entry]);
      const { state } = entry;
      const lacksCopy =
        state.kind === 'unknown' || (state.kind === 'file' && !hasCopy(state));
      if (lacksCopy && capture && zone !== 'generated') missed.push(name);
      // One of a folder's many links stands for all, since they go together.
      for (const one of copiesOf(state))
        if (zone !== 'git' || copies.size < 8 || !one.includes('/git-'))
          copies.add(one);
    }
    const listing = capture ? { chunk: await this.save(entries) } : { entries };
    if (listing.chunk) copies.add(listing.chunk[0]);
    const [openNow = 0, hiddenNow = 0] = capture?.bytes ?? [];
    const bytes: FolderRow['bytes'] = [openNow - open, hiddenNow - hidden];
    const count = names.length;
    return [
      { listing, zone, count, subfolders, bytes, copies: [...copies], missed },
      allStats,
    ];
  }

  private async save(entries: Listing): Promise<ReturnType<PackWriter['add']>> {
    if (this.listings.full) await this.listings.next();
    return this.listings.add(Buffer.from(JSON.stringify(entries)));
  }

  private folderEntry(
    { dir, zone: outer, rules }: Folder,
    name: string,
    stats: Stats,
    subfolders: FolderRow['subfolders'],
  ): Entry {
    const file = dir + sep + name;
    const isOwn =
      this.apart.has(file) ||
      (file.startsWith(this.ownTemp) && !dir.startsWith(this.ownTemp));
    const zone = isOwn ? undefined : zoneOf(name, file, outer, rules);
    if (!zone) return { state: { kind: 'skipped' } };
    subfolders.push([name, zone]);
    const generated = zone === 'generated' || undefined;
    return { state: stateOf(file, stats), generated };
  }

  private async fileEntry(
    { path: parent, dir, zone, rules }: Folder,
    name: string,
    stats: Stats | undefined,
    known: Entry | undefined,
  ): Promise<Entry> {
    if (!stats) return { state: { kind: 'unknown' } };
    const [path, file] = [childPath(parent, name), dir + sep + name];
    const changed = this.isFresh(stats) ? undefined : stats.ctimeMs;
    try {
      let state = stateOf(file, stats);
      if (zone === 'generated') return { state, generated: true };
      if (state.kind !== 'file') return { state };
      const was = known?.state ?? { kind: 'absent' };
      const isUnchanged =
        was.kind === 'file' &&
        known?.changed === stats.ctimeMs &&
        identityOf(was) === identityOf(state);
      if (isUnchanged) state.id = was.id;
      else if (zone === 'git') state.id = gitObjectId(path, state.size);
      if (isPrivate(path, file, zone, rules)) state.private = true;
      if (this.capture) state = await this.capture.keep(file, state, was, zone);
      else if (!isUnchanged && !state.id && this.mayRead(state.size))
        state.id = await idOfFile(file, this.pace);
      return { state, changed };
    } catch (error) {
      // Any other failure is the store's, or an interrupt.
      if ((error as NodeJS.ErrnoException).path !== file) throw error;
      return { state: { kind: tryStat(file) ? 'unknown' : 'absent' }, changed };
    }
  }

  /** A file that is not read is known by its inode, size and date. */
  private mayRead(size: number): boolean {
    if (size > Math.min(MAX_FILE_BYTES, this.readable)) return false;
    this.readable -= size;
    return true;
  }

  /** Changed so lately that a second change might leave its dates as they are. */
  private isFresh(stats: Stats): boolean {
    const latest = Math.max(stats.mtimeMs, stats.ctimeMs);
    return latest > this.started - clockStep(stats);
  }
}

function namesIn(dir: string): string[] | undefined {
  try {
    return readdirSync(dir);
  } catch {
    return undefined;
  }
}

function tryStat(file: string): Stats | undefined {
  try {
    return statOf(file);
  } catch {
    return undefined;
  }
}
