import type { JsonObject } from '../../protocol/message.ts';

export interface Chunk {
  text: string;
  /** Searched along with the text, but not returned: headings, a summary. */
  context?: string;
  /** Returned with a hit, such as its page. */
  meta: JsonObject;
}

export interface Hit {
  source: string;
  text: string;
  meta: JsonObject;
  /** Higher is better. Comparable only within one search. */
  score: number;
}

export interface SourceInfo {
  /** The caller's mark for the content that was indexed. */
  version: string;
  chunks: number;
}

export interface Query {
  /** Plain words, never a query language. */
  text: string;
  /** Embedded in place of `text`, if given. */
  passage?: string;
  limit: number;
  signal?: AbortSignal;
}

export interface Embedder {
  /** Vectors are never compared across two names. */
  model: string;
  embed(
    texts: readonly string[],
    signal?: AbortSignal,
  ): Promise<Float32Array[]>;
}

export interface EmbedOptions {
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

/** Finds chunks by keywords; with an embedder, fused with vectors by reciprocal rank. */
export interface SearchIndex {
  sources(): Promise<Map<string, SourceInfo>>;
  /** Replaces a source's chunks, all or none. They are found by keywords at once. */
  put(source: string, version: string, chunks: readonly Chunk[]): Promise<void>;
  remove(source: string): Promise<void>;
  /** Embeds what has no vector of the current model yet. It resumes where it stopped. */
  embedMissing(options?: EmbedOptions): Promise<void>;
  search(query: Query): Promise<Hit[]>;
  close(): void;
}
