export { embedderFor } from './embedder.ts';
export { serviceKey } from './endpoint.ts';
export { fuse } from './fuse.ts';
export { openIndex } from './local-index.ts';
export { rerankerFor } from './reranker.ts';
