import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Folders } from '../../platform/folders.ts';
import { withSlashes } from '../../platform/paths.ts';
import { isStored } from '../storage/blobs.ts';
import { dataPath } from '../storage/layout.ts';

/** Where a team's index is, below the green folder. */
export const INDEX_FILE = 'knowledge/index.sqlite';

export function ownIndex({ dataDir }: Folders): string {
  return dataPath(dataDir, 'knowledge');
}

export function shippedIndex(folders: Folders): string | undefined {
  const path = join(folders.installDir, INDEX_FILE);
  const shipped = folders.green && path !== ownIndex(folders);
  return shipped && existsSync(path) ? path : undefined;
}

export function hasIndex(folders: Folders): boolean {
  return isStored(ownIndex(folders)) || shippedIndex(folders) !== undefined;
}

/**
 * A file's name in the index: its path and, if it shares a volume with the
 * green folder, the way from there, which holds wherever a stick is mounted.
 */
export function sourceOf(path: string, { green, installDir }: Folders): string {
  const together = green && statSync(path).dev === statSync(installDir).dev;
  const way = together ? [withSlashes(relative(installDir, path))] : [];
  return JSON.stringify([path, ...way]);
}

/** Where a source may be now: where it was, or where it moved with the folder. */
export function pathsOf(
  source: string,
  { installDir }: Folders,
): [was: string, moved: string] {
  const [path, way] = JSON.parse(source) as [string, string?];
  return [path, way ? resolve(installDir, way) : path];
}

export function locate(source: string, folders: Folders): string {
  const [was, moved] = pathsOf(source, folders);
  return moved !== was && existsSync(moved) ? moved : was;
}
