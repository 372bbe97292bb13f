/** Held by one at a time, in the order of asking. */
export class AbortableLock {
  private last: Promise<void> = Promise.resolve();

  /** An abort ends the wait too. The caller then holds nothing, and must check. */
  async acquire(signal: AbortSignal): Promise<Disposable> {
    const before = this.last;
    const released = Promise.withResolvers<void>();
    this.last = before.then(() => released.promise);
    const aborted = Promise.withResolvers<void>();
    const stop = (): void => aborted.resolve();
    signal.addEventListener('abort', stop);
    if (!signal.aborted) await Promise.race([before, aborted.promise]);
    signal.removeEventListener('abort', stop);
    return { [Symbol.dispose]: () => released.resolve() };
  }
}
