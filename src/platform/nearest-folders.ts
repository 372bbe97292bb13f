import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Shows `visit` up to `limit` folders, nearest first, so that the limit cuts off the
 * depths. It enters no `.git` and no `node_modules`. False if some were left out.
 */
export function walkNearest(
  root: string,
  limit: number,
  visit: (folder: string, entries: Dirent[]) => void,
): boolean {
  const queue = [root];
  for (const folder of queue.values().take(limit)) {
    const entries = folderEntries(folder);
    visit(folder, entries);
    for (const entry of entries)
      if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name))
        queue.push(join(folder, entry.name));
  }
  return queue.length <= limit;
}

/** None if the folder is absent or closed to us. */
export function folderEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
