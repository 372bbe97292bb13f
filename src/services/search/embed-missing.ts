import type { Database } from 'bun:sqlite';
import type { Embedder, EmbedOptions } from './types.ts';
import {
  enterSpace,
  isInSpace,
  missingIds,
  readChunks,
  type Space,
  spaceOf,
  storeVector,
} from './vectors.ts';

const BATCH = 32;
/** How much work a kill may lose, against a disk sync for every batch. */
const SAVE_EVERY_MS = 1000;

type Embedded = [id: number, vector: Float32Array];

export async function embedMissing(
  db: Database,
  embedder: Embedder,
  options: EmbedOptions,
): Promise<void> {
  const before = spaceOf(db);
  await embedAll(db, embedder, options);
  // Only an answer shows that a model of the same name has another dimension,
  // and that dropped the vectors which were not missing.
  if (before?.model === embedder.model && !isInSpace(db, before))
    await embedAll(db, embedder, options);
}

async function embedAll(
  db: Database,
  embedder: Embedder,
  { signal, onProgress }: EmbedOptions,
): Promise<void> {
  const ids = missingIds(db, embedder.model);
  const unsaved: Embedded[] = [];
  let lastSave = -Infinity;
  try {
    for (let done = 0; done < ids.length; done += BATCH) {
      signal?.throwIfAborted();
      const chunks = readChunks(db, ids.slice(done, done + BATCH));
      const texts = chunks.map(({ context, text }) =>
        `${context}\n${text}`.trim(),
      );
      const vectors = await embedder.embed(texts, signal);
      chunks.forEach(({ id }, at) => {
        if (vectors[at]) unsaved.push([id, vectors[at]]);
      });
      if (performance.now() - lastSave >= SAVE_EVERY_MS) {
        save(db, embedder.model, unsaved.splice(0));
        lastSave = performance.now();
      }
      onProgress?.(Math.min(done + BATCH, ids.length), ids.length);
    }
  } finally {
    save(db, embedder.model, unsaved);
  }
}

function save(
  db: Database,
  model: string,
  embedded: readonly Embedded[],
): void {
  const dimension = embedded.at(-1)?.[1].length;
  if (!dimension) return;
  const space: Space = { model, dimension };
  db.transaction(() => {
    enterSpace(db, space);
    for (const [id, vector] of embedded)
      if (vector.length === dimension) storeVector(db, id, vector);
  }).immediate();
}
