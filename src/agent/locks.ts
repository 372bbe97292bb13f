/** Lets one writer at a time at each path, in order of arrival. */
export class PathLocks {
  private readonly last = new Map<string, Promise<void>>();

  /** Joins every path's queue in one step, so two holders cannot deadlock. */
  async hold<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
    const { promise: released, resolve: release } =
      Promise.withResolvers<void>();
    // Sticks, Windows and macOS take any letter case for the same file.
    const keys = paths.map((path) => path.toLowerCase());
    const earlier = keys.map((key) => this.last.get(key));
    for (const key of keys) this.last.set(key, released);
    await Promise.all(earlier);
    try {
      return await work();
    } finally {
      release();
      for (const key of keys) {
        if (this.last.get(key) === released) this.last.delete(key);
      }
    }
  }
}
