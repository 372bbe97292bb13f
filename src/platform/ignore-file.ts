import { join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { withSlashes } from './paths.ts';

const OPTIONS = { ignorecase: false, allowRelativePaths: true };

/** One folder's patterns, in the syntax of `.gitignore`. */
export interface IgnoreLevel {
  patterns: Ignore;
  /** The length of that folder's path, with its last separator. */
  prefixLength: number;
}

export function ignoreLevel(folder: string, text: string): IgnoreLevel {
  return {
    patterns: ignore(OPTIONS).add(text),
    prefixLength: join(folder, sep).length,
  };
}

/** `ignore` remembers every path that it is asked about. */
export function withFreshCache(level: IgnoreLevel): IgnoreLevel {
  return { ...level, patterns: ignore(OPTIONS).add(level.patterns) };
}

/** The first of `levels` that speaks of `path` decides, so give the nearest first. */
export function isIgnored(
  levels: readonly IgnoreLevel[],
  path: string,
  isFolder: boolean,
): boolean {
  for (const { patterns, prefixLength } of levels) {
    const { ignored, unignored } = patterns.test(
      withSlashes(path.slice(prefixLength)) + (isFolder ? '/' : ''),
    );
    if (ignored || unignored) return ignored;
  }
  return false;
}
