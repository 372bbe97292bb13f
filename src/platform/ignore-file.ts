import { join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { withSlashes } from './paths.ts';

const OPTIONS = { ignorecase: false, allowRelativePaths: true };
/** `ignore` remembers every path that it is asked about, so it is renewed after this many. */
const MAX_REMEMBERED = 5000;

/** One folder's patterns, in the syntax of `.gitignore`. They are compiled when first needed. */
export class IgnoreLevel {
  /** The length of the folder's path, with its last separator. */
  readonly #prefixLength: number;
  #patterns: Ignore | undefined;
  #asked = 0;

  constructor(
    folder: string,
    private readonly text: string,
  ) {
    this.#prefixLength = join(folder, sep).length;
  }

  /** Undefined if no pattern speaks of `path`. */
  ignores(path: string, isFolder: boolean): boolean | undefined {
    if (!this.#patterns || ++this.#asked % MAX_REMEMBERED === 0)
      this.#patterns = ignore(OPTIONS).add(this.#patterns ?? this.text);
    const { ignored, unignored } = this.#patterns.test(
      withSlashes(path.slice(this.#prefixLength)) + (isFolder ? '/' : ''),
    );
    return ignored || unignored ? ignored : undefined;
  }
}

/** The first of `levels` that speaks of `path` decides, so give the nearest first. */
export function isIgnored(
  levels: readonly IgnoreLevel[],
  path: string,
  isFolder: boolean,
): boolean {
  for (const level of levels) {
    const ignored = level.ignores(path, isFolder);
    if (ignored !== undefined) return ignored;
  }
  return false;
}
