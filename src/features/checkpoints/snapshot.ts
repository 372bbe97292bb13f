import { childPath, isCovered, type State } from './state.ts';
import type { Store } from './store.ts';

export interface Entry {
  state: State;
  /** Size, dates and inode. */
  stamp: string;
  /** Changed so lately that a second change might leave the stamp as it is. */
  fresh?: true;
}

export interface FolderRow {
  /** The object that lists its entries. */
  listing: string;
  /** Of every name and stamp in it; empty if those cannot be relied on. */
  signature: string;
  entries: number;
  subfolders: string[];
  /** Of its files that the store holds. */
  bytes: number;
  /** Its entries that are too large or unreadable. */
  missed: string[];
}

/** A project at one moment. Listings are read only where they are needed. */
export class Snapshot {
  readonly folders: Map<string, FolderRow>;
  private readonly listings = new Map<string, Map<string, Entry> | undefined>();

  constructor(
    private readonly store: Store,
    rows: [string, FolderRow][] = [],
  ) {
    this.folders = new Map(rows);
  }

  static load(store: Store, id: string | undefined): Snapshot {
    return new Snapshot(store, id ? store.getJson(id) : []);
  }

  save(): string {
    return this.store.putJson([...this.folders]);
  }

  entries(folder: string): Map<string, Entry> | undefined {
    if (!this.listings.has(folder)) {
      const row = this.folders.get(folder);
      const entries = row && this.store.getJson<[string, Entry][]>(row.listing);
      this.listings.set(folder, entries && new Map(entries));
    }
    return this.listings.get(folder);
  }

  entry(path: string): Entry {
    const cut = path.lastIndexOf('/');
    const folder = path.slice(0, Math.max(cut, 0));
    const entries = this.entries(folder);
    if (entries) {
      return (
        entries.get(path.slice(cut + 1)) ?? {
          state: { kind: 'absent' },
          stamp: '',
        }
      );
    }
    const above = folder ? this.entry(folder).state : undefined;
    if (!above || above.kind === 'folder')
      return { state: { kind: 'unknown' }, stamp: '' };
    return { state: isCovered(above) ? { kind: 'absent' } : above, stamp: '' };
  }

  /** The paths in every folder whose listing is not the same in `other`. */
  pathsThatMayDiffer(other: Snapshot): string[] {
    return [...this.folders]
      .filter(
        ([folder, row]) => other.folders.get(folder)?.listing !== row.listing,
      )
      .flatMap(([folder]) =>
        [...(this.entries(folder)?.keys() ?? [])].map((name) =>
          childPath(folder, name),
        ),
      );
  }
}
