import { parseJson } from '../../protocol/json.ts';
import type { PackReader } from './packs.ts';
import { type Chunk, childPath, isKnown, type State } from './state.ts';
import type { Zone } from './zones.ts';

export interface Entry {
  state: State;
  /** When its inode last changed. Absent if it might change again unseen. */
  changed?: number;
  /** It is, or lies in, a folder of dependencies or build output. */
  generated?: true;
}

export type Listing = [name: string, entry: Entry][];

export interface FolderRow {
  /** Where its entries are stored, or the entries themselves. */
  listing: { chunk: Chunk } | { entries: Listing };
  /** Of every name and date in it; empty if those cannot be relied on. */
  signature: string;
  zone: Zone;
  count: number;
  subfolders: [name: string, zone: Zone][];
  /** What its copies take of the two budgets. */
  bytes: [open: number, isPrivate: number];
  /** The stored files that its listing and its copies are in. */
  copies: string[];
  /** Its files that should have a copy, and have none. */
  missed: string[];
}

export interface StoredSnapshot {
  folders: [string, FolderRow][];
  /** The commits that hold the files marked `inGit`. */
  commits: string[];
}

const UNKNOWN: Entry = { state: { kind: 'unknown' } };
const ABSENT: Entry = { state: { kind: 'absent' } };

/** A project at one moment. Listings are read only where they are needed. */
export class Snapshot {
  readonly folders: Map<string, FolderRow>;
  commits: string[];
  private readonly listings = new Map<string, Map<string, Entry> | undefined>();

  constructor(
    private readonly packs: PackReader,
    stored?: StoredSnapshot,
  ) {
    this.folders = new Map(stored?.folders);
    this.commits = stored?.commits ?? [];
  }

  /** Reads it anew each time, so that a walk does not gather them all. */
  read(folder: string): Map<string, Entry> | undefined {
    const { listing } = this.folders.get(folder) ?? {};
    if (!listing) return undefined;
    if ('entries' in listing) return new Map(listing.entries);
    const text = this.packs.read(listing.chunk)?.toString() ?? '';
    const entries = parseJson(text) as Listing | undefined;
    return entries && new Map(entries);
  }

  entry(path: string): Entry {
    const cut = path.lastIndexOf('/');
    const folder = path.slice(0, Math.max(cut, 0));
    const name = path.slice(cut + 1);
    // The way to another project folder is no part of the snapshot.
    if (name === '..' || (!folder && /^\w:$/.test(name))) return UNKNOWN;
    const entries = this.entries(folder);
    if (entries) return entries.get(name) ?? ABSENT;
    const above = folder ? this.entry(folder).state : undefined;
    if (!above || above.kind === 'folder') return UNKNOWN;
    return isKnown(above) ? ABSENT : { state: above };
  }

  /** The paths in every folder whose row is not the same in `other`. */
  *pathsThatMayDiffer(other: Snapshot): Generator<string> {
    for (const [folder, row] of this.folders) {
      if (other.folders.get(folder) === row) continue;
      for (const name of this.entries(folder)?.keys() ?? [])
        yield childPath(folder, name);
    }
  }

  private entries(folder: string): Map<string, Entry> | undefined {
    return this.listings.getOrInsertComputed(folder, () => this.read(folder));
  }
}
