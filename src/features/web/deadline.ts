/** A call's time limit. The clock stops while a person is being asked. */
export class Deadline implements Disposable {
  /** Aborts when time is up, or the user interrupts. */
  readonly signal: AbortSignal;
  private readonly expiry = new AbortController();
  private readonly clock: Timer;
  private pauses = 0;

  constructor(seconds: number, interrupt: AbortSignal) {
    const tickMs = 50;
    let leftMs = seconds * 1000;
    this.signal = AbortSignal.any([interrupt, this.expiry.signal]);
    this.clock = setInterval(() => {
      if (this.pauses === 0) leftMs -= tickMs;
      if (leftMs <= 0)
        this.expiry.abort(new Error(`Timed out after ${seconds} s.`));
    }, tickMs);
  }

  async pausedFor(asking: Promise<void>): Promise<void> {
    this.pauses++;
    await asking.finally(() => this.pauses--);
  }

  /** For work that takes no signal. */
  race<T>(work: Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      work.then(resolve, reject);
      if (signal.aborted) reject(signal.reason);
      signal.addEventListener('abort', () => reject(signal.reason));
    });
  }

  [Symbol.dispose](): void {
    clearInterval(this.clock);
  }
}
