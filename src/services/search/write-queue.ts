import type { Database } from 'bun:sqlite';
import { addSource, type Content, removeSource } from './chunks.ts';

const WINDOW_MS = 500;
const MAX_WAITING_CHUNKS = 5000;

/**
 * Writes a lone change at once, and a burst of them in few transactions, as
 * each costs a disk sync. Changes wait in memory and not in an open
 * transaction, which would lock other processes out. A kill loses the last
 * moment's sources whole, so their versions show that they are still to do.
 */
export class WriteQueue {
  /** No content stands for a removal. */
  private readonly waiting = new Map<string, Content | undefined>();
  private waitingChunks = 0;
  private lastWrite = -Infinity;
  private timer?: Timer;

  constructor(
    private readonly open: () => Database,
    private readonly onLateFailure: (error: unknown) => void,
  ) {}

  add(source: string, content?: Content): void {
    this.waiting.set(source, content);
    this.waitingChunks += content?.chunks.length ?? 0;
    const isDue =
      performance.now() - this.lastWrite >= WINDOW_MS ||
      this.waitingChunks >= MAX_WAITING_CHUNKS;
    if (isDue) this.flush();
    else this.timer ??= setTimeout(() => this.flushLate(), WINDOW_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.waiting.size === 0) return;
    const db = this.open();
    const changes = [...this.waiting];
    this.waiting.clear();
    this.waitingChunks = 0;
    db.transaction(() => {
      // FTS5 is quickest while the ids that it is given ascend.
      for (const [source] of changes) removeSource(db, source);
      for (const [source, content] of changes)
        if (content) addSource(db, source, content);
    }).immediate();
    this.lastWrite = performance.now();
  }

  private flushLate(): void {
    try {
      this.flush();
    } catch (error) {
      this.onLateFailure(error);
    }
  }
}
