import { linkSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Pace } from './pace.ts';
import { type Step, stagingName } from './plan.ts';
import {
  childPath,
  type FileState,
  gitFolderOf,
  isSame,
  stateNow,
} from './state.ts';
import type { Store } from './store.ts';

/** Joins each restored file again with the other names that it had in the project. */
export async function relink(
  store: Store,
  steps: Step[],
  pace: Pace,
): Promise<void> {
  const { root } = store;
  // Git's objects count as linked, since the store holds them that way.
  const linked = steps.flatMap(({ path, before }) =>
    before.kind === 'file' &&
    before.linked &&
    before.inode &&
    !gitFolderOf(path)
      ? { path, before }
      : [],
  );
  const groups = Map.groupBy(
    linked,
    ({ before }) => `${before.inode} ${before.id}`,
  );
  const inodeAt = async (
    path: string,
    before: FileState,
  ): Promise<number | undefined> => {
    const now = await stateNow(root, path, pace);
    return now.kind === 'file' && isSame(now, before) ? now.inode : undefined;
  };
  let names: Map<number | undefined, string[]> | undefined;
  for (const group of groups.values()) {
    const [first] = group;
    if (!first) continue;
    const { before } = first;
    const paths = group.map(({ path }) => path);
    const apart: string[] = [];
    for (const path of paths)
      if ((await inodeAt(path, before)) !== before.inode) apart.push(path);
    if (apart.length === 0) continue;
    names ??= await namesByInode(
      store,
      linked.map((one) => one.before.inode),
      pace,
    );
    // Where the turn left none of its names, the restored ones are joined to each other.
    let original = first.path;
    for (const path of [...paths, ...(names.get(before.inode) ?? [])])
      if ((await inodeAt(path, before)) === before.inode) original = path;
    for (const path of apart.filter((one) => one !== original))
      replaceWithLink(root, original, path);
  }
}

/** Where the latest snapshot saw these files. */
async function namesByInode(
  store: Store,
  inodes: (number | undefined)[],
  pace: Pace,
): Promise<Map<number | undefined, string[]>> {
  const names = new Map(inodes.map((inode) => [inode, [] as string[]]));
  const snapshot = store.loadSnapshot(store.latestSnapshot());
  for (const folder of snapshot.folders.keys()) {
    if (pace.due) await pace.pause();
    for (const [name, { state }] of snapshot.read(folder) ?? [])
      if (state.kind === 'file')
        names.get(state.inode)?.push(childPath(folder, name));
  }
  return names;
}

function replaceWithLink(root: string, original: string, path: string): void {
  const file = resolve(root, path);
  // The name of the restored file's own temporary copy, which the next undo clears.
  const temp = join(dirname(file), `${stagingName(path)}.tmp`);
  try {
    linkSync(resolve(root, original), temp);
    renameSync(temp, file);
  } catch {
    // Across disks, or to another user's file, it stays a copy.
  } finally {
    rmSync(temp, { force: true });
  }
}
