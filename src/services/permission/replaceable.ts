import { lstatSync, readdirSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { isInside } from '../../platform/paths.ts';
import { controlAt, type Places, secretAt } from './places.ts';

const CACHE =
  /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.(parcel|sass)-cache|\.eslintcache|\.(tox|nox|turbo|next|nuxt|vite|nyc_output)|node_modules|.*\.(pyc|egg-info|tsbuildinfo))$/;
/** Far less than a checkpoint holds. */
const MAX_ENTRIES = 1000;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_BYTES = 16 * 1024 * 1024;

/** Whether removing these real paths loses nothing: each is a cache, or small enough for undo. */
export function isReplaceable(
  paths: readonly string[],
  places: Places,
): boolean {
  const { cwd } = places;
  const left = { entries: MAX_ENTRIES, bytes: MAX_BYTES };
  const fits = (path: string): boolean => {
    if (controlAt(path, places) || secretAt(path, places)) return false;
    if (CACHE.test(basename(path))) return true;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return true;
    left.bytes -= stats.size;
    if (--left.entries < 0 || left.bytes < 0) return false;
    if (!stats.isDirectory()) return stats.size < MAX_FILE_BYTES;
    return readdirSync(path).every((name) => fits(join(path, name)));
  };
  try {
    return paths.every(
      (path) =>
        path !== cwd &&
        isInside(cwd, path) &&
        (relative(cwd, path)
          .split(sep)
          .some((name) => CACHE.test(name)) ||
          fits(path)),
    );
  } catch {
    return false;
  }
}
