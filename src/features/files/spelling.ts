import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/**
 * The path that is meant where `path` differs from what exists only in spaces,
 * which some models put between Chinese and Latin letters. A name that the user
 * has `typed` is taken as it is.
 */
export function respell(path: string, typed: string): string {
  const outer = dirname(path);
  if (outer === path || existsSync(path)) return path;
  const folder = respell(outer, typed);
  const name = basename(path);
  const exact = join(folder, name);
  if (typed.includes(name) || existsSync(exact)) return exact;
  const [twin, second] = namesIn(folder).filter(
    (other) => withoutSpaces(other) === withoutSpaces(name),
  );
  return twin && !second ? join(folder, twin) : exact;
}

function withoutSpaces(name: string): string {
  return name.replace(/\s/g, '');
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
