import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readTextFile } from '../../platform/text.ts';
import { statIfPresent } from './lookup.ts';

/** Weakest first. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore'];
const OPTIONS = { ignorecase: false, allowRelativePaths: true };

/** One folder's ignore files. */
interface Level {
  rules: Ignore;
  /** The length of that folder's path, with its last separator. */
  prefixLength: number;
}

/** Applies nested ignore files during one walk. */
export class IgnoreRules {
  /** For each folder, the levels that bear on it, nearest first. */
  readonly #levels = new Map<string, Promise<Level[]>>();

  /** Those of a folder's entries that are not ignored. */
  async filter<Entry extends { name: string; isDirectory(): boolean }>(
    folder: string,
    entries: Entry[],
  ): Promise<Entry[]> {
    const names = new Set(entries.map((entry) => entry.name));
    const levels = (await this.#levelsOf(folder, names)).map(withFreshCache);
    const prefix = join(folder, sep);
    return entries.filter((entry) => {
      const path = prefix + entry.name + (entry.isDirectory() ? sep : '');
      if (entry.name === '.git') return false;
      for (const level of levels) {
        const verdict = level.rules.test(within(level, path));
        if (verdict.ignored || verdict.unignored) return verdict.unignored;
      }
      return true;
    });
  }

  #levelsOf(folder: string, names?: Set<string>): Promise<Level[]> {
    const levels = this.#levels.get(folder) ?? this.#load(folder, names);
    this.#levels.set(folder, levels);
    return levels;
  }

  async #load(folder: string, names?: Set<string>): Promise<Level[]> {
    const has = (name: string): boolean =>
      names?.has(name) ?? existsSync(join(folder, name));
    const isTop = has('.git') || dirname(folder) === folder;
    const prefix = join(folder, sep);
    // A walk gets into an ignored folder only when it was asked for by name,
    // or a nearer file let it in. Rules that ignore it have no more say.
    const inherited = (
      isTop ? [] : await this.#levelsOf(dirname(folder))
    ).filter(
      (level) => !withFreshCache(level).rules.ignores(within(level, prefix)),
    );
    const files = IGNORE_FILES.filter((file) => has(file.replace(/\/.*/, '')));
    if (files.length === 0) return inherited;
    const rules = ignore(OPTIONS);
    for (const file of files) rules.add(await readRules(join(folder, file)));
    return [{ rules, prefixLength: prefix.length }, ...inherited];
  }
}

/** `ignore` remembers every path that it is asked about. */
function withFreshCache(level: Level): Level {
  return { ...level, rules: ignore(OPTIONS).add(level.rules) };
}

function within(level: Level, path: string): string {
  return path.slice(level.prefixLength).replaceAll(sep, '/');
}

async function readRules(path: string): Promise<string> {
  try {
    return (await statIfPresent(path))?.isFile()
      ? await readTextFile(path)
      : '';
  } catch {
    // An unreadable ignore file hides nothing; the folder is still listed.
    return '';
  }
}
