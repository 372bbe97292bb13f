import type { Schemas } from '@qdrant/js-client-rest';
import { messageOf } from '../../platform/errors.ts';
import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../config/index.ts';
import { serviceKey } from './endpoint.ts';
import { FUSION_DEPTH, fuse } from './fuse.ts';
import { Collection, type Point, Server } from './qdrant/server.ts';
import { chunkVectors, queryVector } from './qdrant/sparse.ts';
import type {
  Chunk,
  Embedder,
  EmbedOptions,
  Hit,
  Query,
  SearchIndex,
  SourceInfo,
} from './types.ts';

const WRITE_BATCH = 128;
const EMBED_BATCH = 32;

/**
 * Qdrant has no transactions. So chunks belong to an edition of their source,
 * and count only once the source's own point, written last, names it.
 */
type SourceVersion = { source: string; edition: string };
type StoredSource = SourceVersion & SourceInfo;
type StoredChunk = SourceVersion & Chunk;

export async function openQdrant(
  config: Config,
  http: HttpClient,
  embedder: Embedder | undefined,
  /** Hears that a search did without vectors. With no listener, that is an error. */
  onNotice?: (text: string) => void,
): Promise<SearchIndex> {
  const settings = config.get((all) => all.qdrant);
  if (!settings) throw new Error('"qdrant" is not set.');
  const key = serviceKey(config, 'qdrant');
  const url = new URL(config.keyring.openAll(settings.url));
  const server = new Server(url, key, http);
  return new QdrantIndex(
    server,
    settings.collection ?? 'minicode',
    embedder,
    onNotice,
  );
}

/** Texts and keywords are in one collection; each model's vectors in another. */
class QdrantIndex implements SearchIndex {
  private writable = false;

  constructor(
    private readonly server: Server,
    private readonly name: string,
    private readonly embedder: Embedder | undefined,
    private readonly onNotice?: (text: string) => void,
  ) {}

  async sources(): Promise<Map<string, SourceInfo>> {
    const texts = this.texts();
    if (!(await texts.exists())) return new Map();
    const points = await texts.all<StoredSource>({
      filter: where('kind', 'source'),
      with_payload: true,
    });
    return new Map(
      points.map(({ payload: { source, version, chunks } }) => [
        source,
        { version, chunks },
      ]),
    );
  }

  async put(
    source: string,
    version: string,
    chunks: readonly Chunk[],
  ): Promise<void> {
    const texts = await this.writableTexts();
    const edition = idOf(source, version, chunks);
    for (const [start, batch] of batches(chunks, WRITE_BATCH)) {
      const vectors = chunkVectors(batch.map(searched));
      const points = batch.map((chunk, at) => ({
        id: idOf(edition, start + at),
        vector: { keywords: vectors[at] },
        payload: { kind: 'chunk', source, edition, ...chunk },
      }));
      await texts.update({ upsert: { points } });
    }
    const id = idOf(source);
    const before = (await texts.get<SourceVersion>([id]))[0]?.payload.edition;
    const info = { version, chunks: chunks.length };
    const payload = { kind: 'source', source, edition, ...info };
    // Any other edition may be one that a teammate is still writing.
    const replaced = before && before !== edition ? [before] : [];
    await texts.update(
      { upsert: { points: [{ id, vector: {}, payload }] } },
      ...replaced.map((old) => ({ delete: { filter: where('edition', old) } })),
    );
  }

  async remove(source: string): Promise<void> {
    for (const name of await this.server.collections()) {
      if (name.replace(/-vectors-[\da-f]{8}$/, '') !== this.name) continue;
      await new Collection(this.server, name).update({
        delete: { filter: where('source', source) },
      });
    }
  }

  async embedMissing({ signal, onProgress }: EmbedOptions = {}): Promise<void> {
    const { embedder } = this;
    const texts = this.texts(signal);
    if (!embedder || !(await texts.exists())) return;
    const [{ length: size } = []] = await embedder.embed(['size'], signal);
    const vectors = this.vectors(size, signal);
    await vectors.ensure({ vectors: { size, distance: 'Cosine' } });

    // In this order, a teammate's newest vectors cannot look stale.
    const embedded = await idsIn(vectors);
    const wanted = await idsIn(texts, where('kind', 'chunk'));
    const stale = [...embedded.difference(wanted)];
    for (const [, points] of batches(stale, WRITE_BATCH)) {
      await vectors.update({ delete: { points } });
    }
    const missing = [...wanted.difference(embedded)];
    for (const [start, ids] of batches(missing, EMBED_BATCH)) {
      const chunks = await texts.get<StoredChunk>(ids);
      const inputs = chunks.map(({ payload }) => searched(payload));
      const made = await embedder.embed(inputs, signal);
      const points = chunks.map(({ id, payload: { source } }, at) => ({
        id,
        vector: Array.from(made[at] ?? []),
        payload: { source },
      }));
      await vectors.update({ upsert: { points } });
      onProgress?.(start + ids.length, missing.length);
    }
  }

  async search(query: Query): Promise<Hit[]> {
    const texts = this.texts(query.signal);
    if (!query.text.trim() || !(await texts.exists())) return [];
    const limit = Math.max(query.limit, FUSION_DEPTH);
    const words = queryVector(query.text);
    const rankings = await Promise.all([
      words.indices.length > 0
        ? texts.nearest({ query: words, using: 'keywords', limit })
        : [],
      this.byMeaning({ ...query, limit }).catch((error) => {
        if (!this.onNotice || query.signal?.aborted) throw error;
        this.onNotice(`Searching by keywords alone. ${messageOf(error)}`);
        return [];
      }),
    ]);
    const hits = await currentHits(texts, [...new Set(rankings.flat())]);
    const lists = rankings.map((ids) =>
      ids.flatMap((id) => hits.get(id) ?? []),
    );
    return fuse(lists, query.limit);
  }

  close(): void {
    // Each request stands alone, so nothing is open.
  }

  private async byMeaning(query: Query): Promise<string[]> {
    const { text, passage = text, limit, signal } = query;
    const [vector] = (await this.embedder?.embed([passage], signal)) ?? [];
    if (!vector) return [];
    const vectors = this.vectors(vector.length, signal);
    if (await vectors.exists())
      return vectors.nearest({ query: [...vector], limit });
    this.onNotice?.('Text is found by keywords alone until it is embedded.');
    return [];
  }

  private texts(signal?: AbortSignal): Collection {
    return new Collection(this.server, this.name, signal);
  }

  private vectors(size: number, signal?: AbortSignal): Collection {
    const model = idOf(this.embedder?.model, size).slice(0, 8);
    return new Collection(this.server, `${this.name}-vectors-${model}`, signal);
  }

  private async writableTexts(): Promise<Collection> {
    const texts = this.texts();
    if (!this.writable) {
      await texts.ensure({
        vectors: {},
        sparse_vectors: { keywords: { modifier: 'idf' } },
      });
      this.writable = true;
    }
    return texts;
  }
}

/** By id, without the chunks of unfinished or replaced editions. */
async function currentHits(
  texts: Collection,
  ids: string[],
): Promise<Map<string, Hit>> {
  const chunks = await texts.get<StoredChunk>(ids);
  const owners = new Set(chunks.map(({ payload }) => idOf(payload.source)));
  const sources: Point<SourceVersion>[] = await texts.get([...owners]);
  const current = new Set(sources.map(({ payload }) => payload.edition));
  return new Map(
    chunks
      .filter(({ payload }) => current.has(payload.edition))
      .map(({ id, payload: { source, text, meta } }) => [
        id,
        { source, text, meta, score: 0 },
      ]),
  );
}

async function idsIn(
  collection: Collection,
  filter?: Schemas['Filter'],
): Promise<Set<string>> {
  const points = await collection.all({ filter, with_payload: false });
  return new Set(points.map(({ id }) => id));
}

function searched({ context, text }: Chunk): string {
  return context ? `${context}\n${text}` : text;
}

function where(key: string, value: string): Schemas['Filter'] {
  return { must: [{ key, match: { value } }] };
}

/** A point's id must be a number or a UUID. */
function idOf(...parts: unknown[]): string {
  return Bun.randomUUIDv5(JSON.stringify(parts), 'url');
}

function* batches<T>(
  items: readonly T[],
  size: number,
): Generator<[start: number, batch: T[]]> {
  for (let start = 0; start < items.length; start += size) {
    yield [start, items.slice(start, start + size)];
  }
}
