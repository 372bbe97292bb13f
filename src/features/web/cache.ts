/** A whole answer to one request. A redirect is an answer of its own. */
export interface FetchedResponse {
  status: number;
  headers: Headers;
  body: Uint8Array;
}

const MAX_ENTRIES = 50;
const MAX_BYTES = 20 * 2 ** 20;
const MAX_AGE_SECONDS = 300;

/** Drops the least recently used answers first. */
export class PageCache {
  private readonly entries = new Map<
    string,
    { answer: FetchedResponse; until: number }
  >();

  get(url: string): FetchedResponse | undefined {
    const entry = this.entries.get(url);
    this.entries.delete(url);
    if (!entry || entry.until <= Date.now()) return undefined;
    this.entries.set(url, entry);
    return entry.answer;
  }

  set(url: string, answer: FetchedResponse): void {
    const seconds = lifeOf(answer);
    if (seconds === 0) return;
    this.entries.set(url, { answer, until: Date.now() + seconds * 1000 });
    for (const oldest of this.entries.keys()) {
      if (this.entries.size <= MAX_ENTRIES && this.bytes() <= MAX_BYTES) break;
      this.entries.delete(oldest);
    }
  }

  clear(): void {
    this.entries.clear();
  }

  private bytes(): number {
    return this.entries
      .values()
      .reduce((sum, { answer }) => sum + answer.body.length, 0);
  }
}

function lifeOf({ status, headers }: FetchedResponse): number {
  const control = headers.get('cache-control') ?? '';
  if (status >= 400 || /no-store|no-cache/i.test(control)) return 0;
  const stated = control.match(/max-age=(\d+)/i)?.[1];
  return Math.min(Number(stated ?? MAX_AGE_SECONDS), MAX_AGE_SECONDS);
}
