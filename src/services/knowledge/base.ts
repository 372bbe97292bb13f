/**
 * `services/knowledge/` indexes the user's documents, and finds passages in them.
 *
 * To add, walk.ts lists the files, read.ts reads each, chunk.ts cuts it into
 * passages, and add.ts stores them in an index of `services/search/`. To find,
 * search.ts asks the indexes that this file opens. stages.ts has the optional
 * steps in which a model improves a passage or a query.
 */

import { messageOf, UsageError } from '../../platform/errors.ts';
import { requireWritable } from '../../platform/folders.ts';
import type { HttpClient } from '../../platform/http.ts';
import { isInside } from '../../platform/paths.ts';
import type { Config } from '../config/index.ts';
import { embedderFor, openIndex } from '../search/index.ts';
import type { SearchIndex } from '../search/types.ts';
import { isStored } from '../storage/blobs.ts';
import { lockDatabase } from '../storage/database.ts';
import { locate, ownIndex, pathsOf, shippedIndex } from './places.ts';

export interface Listed {
  file: string;
  chunks: number;
  shipped: boolean;
}

/** The user's index, here or in Qdrant, and the one that the folder ships. */
export class KnowledgeBase {
  private readonly opened: SearchIndex[] = [];
  private lock: Disposable | undefined;

  constructor(
    readonly config: Config,
    readonly http: HttpClient,
    readonly onNotice: (text: string) => void,
  ) {}

  /** Makes the user's index, if there is none. */
  async writable(): Promise<SearchIndex> {
    const { folders } = this.config;
    if (this.usesQdrant()) return this.openRemote();
    requireWritable(folders);
    this.lock ??= await lockDatabase(ownIndex(folders));
    return this.openFile(ownIndex(folders));
  }

  /** Those that exist, the user's first. */
  async readable(): Promise<{ index: SearchIndex; shipped: boolean }[]> {
    const path = shippedIndex(this.config.folders);
    const own = await this.own().catch((error) => {
      if (!path) throw error;
      this.onNotice(`Only the shipped index is in use: ${messageOf(error)}`);
    });
    return [
      ...(own ? [{ index: own, shipped: false }] : []),
      ...(path
        ? [{ index: this.openFile(path, { readOnly: true }), shipped: true }]
        : []),
    ];
  }

  async list(): Promise<Listed[]> {
    const listed: Listed[] = [];
    for (const { index, shipped } of await this.readable()) {
      for (const [source, { chunks }] of await index.sources()) {
        const file = locate(source, this.config.folders);
        listed.push({ file, chunks, shipped });
      }
    }
    return listed.sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** Forgets the files at or below each absolute path, and names them. */
  async remove(paths: string[]): Promise<string[]> {
    const { folders } = this.config;
    const index = await this.writable();
    const sources = [...(await index.sources()).keys()];
    const chosen = paths.flatMap((path) => {
      const found = sources.filter((source) =>
        pathsOf(source, folders).some((one) => isInside(path, one)),
      );
      if (found.length > 0) return found;
      const shipped = shippedIndex(folders) ? ' The shipped one is fixed.' : '';
      throw new UsageError(`Your index has nothing at ${path}.${shipped}`);
    });
    const unique = [...new Set(chosen)];
    for (const source of unique) await index.remove(source);
    return unique.map((source) => locate(source, folders));
  }

  [Symbol.dispose](): void {
    using _ = this.lock;
    for (const index of this.opened) index.close();
  }

  private async own(): Promise<SearchIndex | undefined> {
    const { folders } = this.config;
    if (this.usesQdrant()) return this.openRemote();
    const path = ownIndex(folders);
    return isStored(path)
      ? this.openFile(path, { readOnly: !folders.writable })
      : undefined;
  }

  private usesQdrant(): boolean {
    return this.config.get((all) => all.qdrant) !== undefined;
  }

  private async openRemote(): Promise<SearchIndex> {
    const { config, http, onNotice } = this;
    const embedder = embedderFor(config, http);
    const { openQdrant } = await import('../search/qdrant.ts');
    return this.keep(await openQdrant(config, http, embedder, onNotice));
  }

  private openFile(path: string, { readOnly = false } = {}): SearchIndex {
    const { config, http, onNotice } = this;
    const embedder = embedderFor(config, http);
    return this.keep(openIndex({ path, embedder, readOnly, onNotice }));
  }

  private keep(index: SearchIndex): SearchIndex {
    this.opened.push(index);
    return index;
  }
}
