/** Changes in quick succession are told together. */
const GATHER_MS = 50;

/** Tells the pages which paths of the API to get anew. */
export class Changes {
  private readonly listeners = new Set<(path: string) => void>();
  private readonly waiting = new Set<string>();

  /** Stands for the paths below `path` too. */
  publish(path: string): void {
    if (this.waiting.has(path)) return;
    this.waiting.add(path);
    setTimeout(() => {
      this.waiting.delete(path);
      for (const listener of this.listeners) listener(path);
    }, GATHER_MS).unref();
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: (path: string) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
