import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { listFolder } from '../../platform/find-file.ts';
import { type FileChange, parentsOf } from './state.ts';

const fold = (path: string): string => path.toLowerCase();

/** Whether its folders list `path` in exactly this letter case. */
export function isListed(root: string, path: string): boolean {
  return [...parentsOf(path), path]
    .map((one) => resolve(root, one))
    .every((one) => listFolder(dirname(one)).includes(basename(one)));
}

/**
 * On Windows, macOS and FAT, `name` still opens after it was renamed to `NAME`.
 * Maps each path that is gone in this way to the changed path that answers for it.
 */
export function findRespelled(
  root: string,
  changes: readonly FileChange[],
): Map<string, string> {
  const alike = Map.groupBy(changes, ({ path }) => fold(path));
  const listings = new Map<string, Map<string, string[]>>();
  const nameIn = (folder: string, name: string): string => {
    const names = listings
      .getOrInsertComputed(folder, () => Map.groupBy(listFolder(folder), fold))
      .get(fold(name));
    return names?.length === 1 ? (names[0] ?? name) : name;
  };
  const found = new Map<string, string>();
  for (const { path, after } of changes) {
    const group = alike.get(fold(path)) ?? [];
    if (after.kind !== 'absent' || group.length < 2) continue;
    const onDisk: string[] = [];
    const start = isAbsolute(path) ? '' : root;
    for (const name of path.split('/'))
      onDisk.push(nameIn(join(start, onDisk.join('/'), '/'), name));
    const twin = group.find((one) => one.path === onDisk.join('/'));
    if (twin?.before.kind === 'absent' && twin.path !== path)
      found.set(path, twin.path);
  }
  return found;
}
