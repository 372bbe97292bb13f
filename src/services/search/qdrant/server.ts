import {
  QdrantClient,
  QdrantClientResourceExhaustedError,
  type Schemas,
} from '@qdrant/js-client-rest';
import { head, oneLine } from '../../../platform/clip.ts';
import type { HttpClient } from '../../../platform/http.ts';

const TIME_LIMIT_MS = 60_000;
const MAX_REASON_CHARS = 300;
const PAGE = 1000;
const FILTERED_FIELDS = ['source', 'edition', 'kind'];

type Api = ReturnType<QdrantClient['api']>;
type Reply<T> = Promise<{ data: { result?: T } }>;

export interface Point<Payload> {
  id: string;
  payload: Payload;
}

/** The official client, with the proxy and certificates of `http`. */
export class Server {
  private readonly api: Api;

  constructor(
    private readonly url: URL,
    key: string | undefined,
    private readonly http: HttpClient,
  ) {
    this.api = new QdrantClient({
      // Left alone, the client adds port 6333 and drops the path.
      url: url.origin,
      port: null,
      prefix: url.pathname.replace(/\/+$/, ''),
      // As `apiKey`, it would write a warning over the screen.
      headers: { 'api-key': key },
      checkCompatibility: false,
      // The client's own limit would replace the caller's signal.
      timeout: Number.POSITIVE_INFINITY,
    }).api();
  }

  async call<T>(
    request: (api: Api, init: RequestInit) => Reply<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { origin } = this.url;
    const limit = AbortSignal.timeout(TIME_LIMIT_MS);
    const reply = await this.http
      .route(
        this.url,
        { signal: AbortSignal.any([limit, signal ?? limit]) },
        (init) => request(this.api, init).catch(asRefusal),
      )
      .catch((error) => {
        if (!limit.aborted) throw error;
        throw new Error(`Qdrant at ${origin} did not answer in a minute.`);
      });
    if ('reason' in reply)
      throw new Error(`Qdrant at ${origin} answered ${reply.reason}`);
    if (reply.data?.result !== undefined) return reply.data.result;
    throw new Error(`${origin} does not answer as Qdrant does.`);
  }

  async collections(signal?: AbortSignal): Promise<string[]> {
    const { collections } = await this.call(
      (api, init) => api.getCollections({}, init),
      signal,
    );
    return collections.map(({ name }) => name);
  }
}

/** The client throws at a bad status, which `route` would take for no answer. */
function asRefusal(error: Error & { status?: number; data?: unknown }): {
  reason: string;
} {
  const status =
    error instanceof QdrantClientResourceExhaustedError ? 429 : error.status;
  if (!status) throw error;
  const why = [401, 403].includes(status)
    ? 'Check "qdrant.apiKey" and its rights.'
    : head(
        oneLine(JSON.stringify(error.data || error.message)),
        MAX_REASON_CHARS,
      );
  return { reason: `${status}. ${why}` };
}

export class Collection {
  constructor(
    private readonly server: Server,
    private readonly name: string,
    private readonly signal?: AbortSignal,
  ) {}

  async exists(): Promise<boolean> {
    const { exists } = await this.call((api, init) =>
      api.collectionExists({ collection_name: this.name }, init),
    );
    return exists;
  }

  async ensure(shape: Schemas['CreateCollection']): Promise<void> {
    if (!(await this.exists())) {
      await this.call((api, init) =>
        api.createCollection({ collection_name: this.name, ...shape }, init),
      ).catch(async (error) => {
        // Another machine may have made it meanwhile.
        if (!(await this.exists())) throw error;
      });
    }
    // In strict mode, Qdrant refuses to filter by a field with no index.
    for (const field_name of FILTERED_FIELDS) {
      await this.call((api, init) =>
        api.createFieldIndex(
          { ...this.write, field_name, field_schema: 'keyword' },
          init,
        ),
      );
    }
  }

  async update(...operations: Schemas['UpdateOperation'][]): Promise<void> {
    await this.call((api, init) =>
      api.batchUpdate({ ...this.write, operations }, init),
    );
  }

  async get<Payload>(ids: string[]): Promise<Point<Payload>[]> {
    if (ids.length === 0) return [];
    const points = await this.call((api, init) =>
      api.getPoints(
        { collection_name: this.name, ids, with_payload: true },
        init,
      ),
    );
    return points as Point<Payload>[];
  }

  /** The ids of the best matches, best first. */
  async nearest(query: Schemas['QueryRequest']): Promise<string[]> {
    const { points } = await this.call((api, init) =>
      api.queryPoints({ collection_name: this.name, ...query }, init),
    );
    return points.map(({ id }) => String(id));
  }

  async all<Payload>(
    query: Schemas['ScrollRequest'],
  ): Promise<Point<Payload>[]> {
    const found: Point<Payload>[] = [];
    let offset: Schemas['ScrollRequest']['offset'];
    do {
      const page = await this.call((api, init) =>
        api.scrollPoints(
          { collection_name: this.name, limit: PAGE, offset, ...query },
          init,
        ),
      );
      found.push(...(page.points as Point<Payload>[]));
      offset = page.next_page_offset;
    } while (offset);
    return found;
  }

  private get write(): { collection_name: string; wait: true } {
    return { collection_name: this.name, wait: true };
  }

  private call<T>(
    request: (api: Api, init: RequestInit) => Reply<T>,
  ): Promise<T> {
    return this.server.call(request, this.signal);
  }
}
