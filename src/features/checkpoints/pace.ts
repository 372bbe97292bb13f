const SLICE_MS = 8;

/** Lets long work give way to the event loop, and stops it at an interrupt. */
export class Pace {
  private since = performance.now();

  constructor(
    private readonly signal?: AbortSignal,
    private readonly onPause?: () => void,
  ) {}

  get due(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async pause(): Promise<void> {
    await new Promise(setImmediate);
    this.signal?.throwIfAborted();
    this.onPause?.();
    this.since = performance.now();
  }
}
