import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { IgnoreLevel, isIgnored } from './ignore-file.ts';
import { readTextFile } from './text.ts';

/** Weakest first. */
const IGNORE_FILES = ['.git/info/exclude', '.gitignore', '.ignore'];

/** Applies nested ignore files during one walk. */
export class IgnoreRules {
  /** For each folder, the levels that bear on it, nearest first. */
  readonly #levels = new Map<string, Promise<IgnoreLevel[]>>();

  /** Those of a folder's entries that are not ignored. */
  async filter<Entry extends { name: string; isDirectory(): boolean }>(
    folder: string,
    entries: Entry[],
  ): Promise<Entry[]> {
    const names = new Set(entries.map((entry) => entry.name));
    const levels = await this.#levelsOf(folder, names);
    const prefix = join(folder, sep);
    return entries.filter(
      (entry) =>
        entry.name !== '.git' &&
        !isIgnored(levels, prefix + entry.name, entry.isDirectory()),
    );
  }

  #levelsOf(folder: string, names?: Set<string>): Promise<IgnoreLevel[]> {
    const levels = this.#levels.get(folder) ?? this.#load(folder, names);
    this.#levels.set(folder, levels);
    return levels;
  }

  async #load(folder: string, names?: Set<string>): Promise<IgnoreLevel[]> {
    const has = (name: string): boolean =>
      names?.has(name) ?? existsSync(join(folder, name));
    const isTop = has('.git') || dirname(folder) === folder;
    // A walk gets into an ignored folder only when it was asked for by name,
    // or a nearer file let it in. Rules that ignore it have no more say.
    const inherited = (
      isTop ? [] : await this.#levelsOf(dirname(folder))
    ).filter((level) => !level.ignores(folder, true));
    const files = IGNORE_FILES.filter((file) => has(file.replace(/\/.*/, '')));
    if (files.length === 0) return inherited;
    const texts = await Promise.all(
      files.map((file) => readRules(join(folder, file))),
    );
    return [new IgnoreLevel(folder, texts.join('\n')), ...inherited];
  }
}

async function readRules(path: string): Promise<string> {
  try {
    return (await stat(path)).isFile() ? await readTextFile(path) : '';
  } catch {
    // An unreadable ignore file hides nothing; the folder is still listed.
    return '';
  }
}
