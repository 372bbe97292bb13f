interface SeenFile {
  hash: string;
  /** Runs of lines, first to last, that the model has not been shown. */
  unread: [number, number][];
}

/** What a session's model has seen of each file, by the file's real path. */
export class Seen {
  private readonly files = new Map<string, SeenFile>();

  get(path: string): SeenFile | undefined {
    return this.files.get(path);
  }

  /** The model knows all of the content with this hash. */
  set(path: string, hash: string): void {
    this.files.set(path, { hash, unread: [] });
  }

  /** It was shown the lines from `first` to `last`, of `total`. */
  addLines(
    path: string,
    hash: string,
    [first, last]: [number, number],
    total: number,
  ): void {
    const known = this.files.get(path);
    const before: SeenFile['unread'] =
      known?.hash === hash ? known.unread : [[1, total]];
    const unread = before
      .flatMap(([from, to]): SeenFile['unread'] => [
        [from, Math.min(to, first - 1)],
        [Math.max(from, last + 1), to],
      ])
      .filter(([from, to]) => from <= to);
    this.files.set(path, { hash, unread });
  }
}
