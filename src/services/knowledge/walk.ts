import type { Dirent } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import type { IgnoreRules } from '../../platform/ignore-rules.ts';
import { isSecretFile } from '../secrets/file-names.ts';

export interface Walk {
  ignoreRules: IgnoreRules;
  /** Whether a path holds minicode's own keys or data. */
  isPrivate(path: string): boolean;
  /** `unreadable` means that what is there may still be worth having. */
  onSkip(path: string, reason: string, unreadable?: boolean): void;
}

/** The files to index at or below `path`, in order of name. */
export async function* filesAt(
  path: string,
  walk: Walk,
  entry?: Dirent,
): AsyncGenerator<string> {
  if (walk.isPrivate(path))
    return walk.onSkip(path, "it holds minicode's own data");
  try {
    const kind = entry ?? (await stat(path));
    // A folder may be called .env, or secrets.json; each file in it is judged.
    if (kind.isDirectory()) {
      const all = await readdir(path, { withFileTypes: true });
      const entries = await walk.ignoreRules.filter(path, all);
      for (const one of entries.sort((a, b) => (a.name < b.name ? -1 : 1)))
        yield* filesAt(join(path, one.name), walk, one);
    } else if (isSecretFile(path)) walk.onSkip(path, 'it may hold secrets');
    else if (kind.isFile()) yield path;
    else if (kind.isSymbolicLink())
      walk.onSkip(path, 'it is a link; add it by name to follow it');
    else walk.onSkip(path, 'it is not a regular file');
  } catch (error) {
    walk.onSkip(path, messageOf(error), true);
  }
}
