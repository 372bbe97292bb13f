/**
 * An index of text chunks, which memory and the knowledge base both search.
 *
 * local-index.ts keeps it in SQLite (database.ts, chunks.ts), and qdrant.ts in a
 * Qdrant server; both have the interface in types.ts. A query is scored by
 * keywords.ts, over the tokens of words.ts, and by vectors.ts if there is an
 * embedder.ts. fuse.ts merges the two rankings, and reranker.ts may reorder them.
 * In a vault, each read first names the rows that it needs, as prefetch-words.ts
 * does for keywords, so that no others are decrypted.
 */
export { embedderFor } from './embedder.ts';
export { serviceKey } from './endpoint.ts';
export { fuse } from './fuse.ts';
export { openIndex } from './local-index.ts';
export { rerankerFor } from './reranker.ts';
