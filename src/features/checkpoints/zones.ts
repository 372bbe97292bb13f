import { resolve } from 'node:path';
import { isIgnored } from '../../platform/ignore-file.ts';
import { isSecretFile } from '../../services/secrets/file-names.ts';
import { outerRules, type Rules, withRules } from './ignored.ts';
import { gitFolderOf, parentsOf } from './state.ts';

/**
 * What kind of files a folder holds. All are listed. `generated` ones can be
 * made again, so they are not copied; `ignored` ones are copied as private.
 */
export type Zone = 'source' | 'ignored' | 'generated' | 'git';

const CACHES = /^(__pycache__|\.(pytest|mypy|ruff)_cache)$/;
const DEPENDENCIES = /^(node_modules|\.venv)$/;
/** A project may also keep source under these names, so they count only if ignored. */
const IGNORED_CACHES = /^\.(cache|turbo|parcel-cache|gradle|tox)$/;
const IGNORED_OUTPUT =
  /^(dist|build|target|obj|coverage|vendor|venv|Pods|bower_components|\.(next|nuxt|svelte-kit|terraform))$/;
/** A remote's address may hold a password. */
const GIT_SETTINGS = /(^|\/)\.git\/(.+\/)?config$/;

export function isCacheName(name: string): boolean {
  return CACHES.test(name);
}

/** The zone of a subfolder. A cache has none: nothing looks into it. */
export function zoneOf(
  name: string,
  file: string,
  outer: Zone,
  rules: Rules,
): Zone | undefined {
  if (outer === 'git' || name.toLowerCase() === '.git') return 'git';
  if (CACHES.test(name)) return undefined;
  const ignored = outer !== 'source' || isIgnored(rules.levels, file, true);
  if (ignored && IGNORED_CACHES.test(name)) return undefined;
  if (outer === 'generated' || DEPENDENCIES.test(name)) return 'generated';
  if (!ignored) return 'source';
  return IGNORED_OUTPUT.test(name) ? 'generated' : 'ignored';
}

export function isPrivate(
  path: string,
  file: string,
  zone: Zone,
  rules: Rules,
): boolean {
  if (zone === 'git') return GIT_SETTINGS.test(path);
  return (
    zone !== 'source' ||
    isSecretFile(`/${path}`) ||
    isIgnored(rules.levels, file, false)
  );
}

/** The same for single paths, outside a walk. */
export class Privacy {
  private readonly folders = new Map<string, { zone: Zone; rules: Rules }>();

  constructor(private readonly root: string) {}

  covers(path: string): boolean {
    const { zone, rules } = this.folderAt(parentsOf(path).at(-1) ?? '');
    const inGit = gitFolderOf(path) ? 'git' : zone;
    return isPrivate(path, resolve(this.root, path), inGit, rules);
  }

  private folderAt(path: string): { zone: Zone; rules: Rules } {
    return this.folders.getOrInsertComputed(path, () => {
      const dir = resolve(this.root, path);
      if (!path || path.endsWith('..'))
        return { zone: 'source', rules: withRules(outerRules(dir), dir) };
      const outer = this.folderAt(parentsOf(path).at(-1) ?? '');
      const name = path.slice(path.lastIndexOf('/') + 1);
      return {
        zone: zoneOf(name, dir, outer.zone, outer.rules) ?? 'generated',
        rules: withRules(outer.rules, dir),
      };
    });
  }
}
