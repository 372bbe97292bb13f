import { readlinkSync, realpathSync } from 'node:fs';
import {
  basename,
  dirname,
  isAbsolute,
  join,
  relative,
  resolve,
  sep,
} from 'node:path';

const MAX_LINKS = 40;

/** Whether `path` is `folder` or lies below it. Both are absolute. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/**
 * Where a read or write of `path` would land: every symlink is followed, also
 * a dangling one, and the part that does not exist yet is kept.
 */
export function realPath(path: string): string {
  return follow(path, { links: MAX_LINKS });
}

/** One budget for the whole path: a loop can branch, as `a -> a/../a` does. */
function follow(path: string, left: { links: number }): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const folder = follow(parent, left);
    const entry = join(folder, basename(path));
    const target = left.links > 0 ? linkTarget(entry) : undefined;
    if (target === undefined) return entry;
    left.links--;
    // Not join(): it would fold `link/..` before the link is followed.
    const next = isAbsolute(target) ? target : folder + sep + target;
    return follow(next, left);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** `folder` and each folder above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}

/** Relative inside `folder`, absolute outside it; with forward slashes. */
export function shortPath(path: string, folder: string): string {
  return withSlashes(isInside(folder, path) ? relative(folder, path) : path);
}

/** The absolute form of a path that may be relative or start with `~`. */
export function resolvePath(
  given: string,
  cwd: string,
  home: string | undefined,
): string {
  if (given.includes('\0')) throw new Error('A path cannot contain NUL.');
  if (!/^~($|[/\\])/.test(given)) return resolve(cwd, withDrive(given));
  if (!home) throw new Error('There is no home folder. Give a full path.');
  return resolve(join(home, given.slice(1)));
}

/** Git Bash prints `C:\Users` as `/c/Users`, and models pass that on. */
export function withDrive(
  path: string,
  platform: NodeJS.Platform = process.platform,
): string {
  return platform === 'win32'
    ? path.replace(
        /^(?:\/cygdrive)?\/([a-z])(?:\/|$)/i,
        (_, drive) => `${drive.toUpperCase()}:/`,
      )
    : path;
}

/** A file that is dropped on a terminal arrives in quotes. */
export function unquote(typed: string): string {
  return typed.replace(/^(["'])(.*)\1$/, '$2');
}
