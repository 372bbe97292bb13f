import type { Database } from 'bun:sqlite';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { withinMs } from '../../platform/signals.ts';
import {
  bestChunks,
  type Content,
  countChunks,
  listSources,
  readHits,
} from './chunks.ts';
import { isScattered, mergeWords, openDatabase, openView } from './database.ts';
import { embedMissing } from './embed-missing.ts';
import { FUSION_DEPTH, fuseBy } from './fuse.ts';
import { keywordScores } from './keywords.ts';
import type {
  Chunk,
  Embedder,
  EmbedOptions,
  Hit,
  Query,
  SearchIndex,
  SourceInfo,
} from './types.ts';
import {
  enterSpace,
  isInSpace,
  type Space,
  spaceOf,
  vectorScores,
} from './vectors.ts';
import { WriteQueue } from './write-queue.ts';

/** A server that hangs must not hold up what keywords can answer. */
const QUERY_WAIT_MS = 15_000;

interface IndexOptions {
  path: string;
  embedder?: Embedder;
  /** Writes nothing, in the file or beside it. */
  readOnly?: boolean;
  /** Hears, once each, of trouble that the index works around. */
  onNotice?(text: string): void;
}

export function openIndex(options: IndexOptions): SearchIndex {
  return new LocalIndex(options);
}

class LocalIndex implements SearchIndex {
  private db: Database;
  /** In a vault, `db` is a view until something is written. */
  private isView: boolean;
  private readonly writes: WriteQueue;
  private readonly told = new Set<string>();
  private hasRemoved = false;
  private hasAdded = false;

  constructor(private readonly options: IndexOptions) {
    const view = openView(options.path);
    this.isView = view !== undefined;
    this.db = view ?? openDatabase(options.path, options.readOnly ?? false);
    this.writes = new WriteQueue(
      () => this.whole(),
      (error) =>
        this.tell(
          `The latest changes to ${options.path} were not saved: ${messageOf(error)}`,
        ),
    );
  }

  async sources(): Promise<Map<string, SourceInfo>> {
    this.writes.flush();
    return this.read(listSources);
  }

  async put(
    source: string,
    version: string,
    chunks: readonly Chunk[],
  ): Promise<void> {
    this.change(source, { version, chunks: [...chunks] });
    this.hasAdded = true;
  }

  async remove(source: string): Promise<void> {
    this.change(source);
    this.hasRemoved = true;
  }

  async embedMissing(options: EmbedOptions = {}): Promise<void> {
    const { embedder, readOnly } = this.options;
    this.writes.flush();
    if (!embedder || readOnly) return;
    try {
      await embedMissing(this.whole(), embedder, options);
    } catch (error) {
      options.signal?.throwIfAborted();
      this.tell(
        `Some text is found by keywords alone until it is embedded. ${messageOf(error)}`,
      );
    }
  }

  async search(query: Query): Promise<Hit[]> {
    const { text, limit, signal } = query;
    signal?.throwIfAborted();
    this.writes.flush();
    if (limit < 1) return [];
    const vector = await this.embedQuery(query);
    return this.read((db) => {
      if (!vector || !isInSpace(db, this.spaceFor(vector)))
        return readHits(
          db,
          bestChunks(db, keywordScores(db, text, limit), limit),
        );
      const depth = Math.max(limit, FUSION_DEPTH);
      const near = vectorScores(db, vector);
      if (near.ids.length < countChunks(db))
        this.tell('Some text is found by keywords alone until it is embedded.');
      const lists = [keywordScores(db, text, depth), near].map((scores) =>
        bestChunks(db, scores, depth),
      );
      return readHits(
        db,
        fuseBy(({ id }) => id, lists, limit),
      );
    });
  }

  close(): void {
    try {
      this.writes.flush();
      if (this.hasRemoved || (this.hasAdded && isScattered(this.whole())))
        mergeWords(this.whole());
    } finally {
      this.db.close();
    }
  }

  /** In one transaction, so that another process changes nothing halfway. */
  private read<T>(work: (db: Database) => T): T {
    try {
      return this.db.transaction(work)(this.db);
    } catch (error) {
      if (!this.isView) throw error;
      // The view lacks a page, or another process has replaced the index.
      this.whole();
      return this.read(work);
    }
  }

  private whole(): Database {
    const { db, options } = this;
    if (this.isView) {
      this.db = openDatabase(options.path, options.readOnly ?? false);
      this.isView = false;
      db.close();
    }
    return this.db;
  }

  private change(source: string, content?: Content): void {
    if (this.options.readOnly)
      throw new UsageError(
        `The search index ${this.options.path} is read-only.`,
      );
    this.writes.add(source, content);
  }

  /** Undefined where keywords must do alone. */
  private async embedQuery({
    text,
    passage = text,
    signal,
  }: Query): Promise<Float32Array | undefined> {
    const { embedder } = this.options;
    if (!embedder || !passage.trim()) return undefined;
    const stored = this.read(spaceOf);
    if (!stored && this.read(countChunks) === 0) return undefined;
    try {
      if (stored?.model !== embedder.model)
        throw new Error(
          stored
            ? `The index was embedded with ${stored.model}, not ${embedder.model}.`
            : `The index has not been embedded with ${embedder.model} yet.`,
        );

      const [vector] = await embedder.embed(
        [passage],
        withinMs(QUERY_WAIT_MS, signal),
      );
      if (vector && vector.length !== stored.dimension)
        this.refuseDimension(stored, vector);
      return vector;
    } catch (error) {
      signal?.throwIfAborted();
      this.tell(`Searching by keywords alone. ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Drops the old vectors, which leaves all of them for `embedMissing`. */
  private refuseDimension(stored: Space, vector: Float32Array): never {
    if (!this.options.readOnly) {
      const db = this.whole();
      db.transaction(() => enterSpace(db, this.spaceFor(vector))).immediate();
    }
    throw new Error(
      `The index was embedded in ${stored.dimension} dimensions, and ${stored.model} now has ${vector.length}.`,
    );
  }

  private spaceFor(vector: Float32Array): Space {
    return {
      model: this.options.embedder?.model ?? '',
      dimension: vector.length,
    };
  }

  private tell(text: string): void {
    if (!this.told.has(text)) this.options.onNotice?.(text);
    this.told.add(text);
  }
}
