import { mkdirSync, statSync } from 'node:fs';
import { sep } from 'node:path';

/**
 * Makes a private folder under `<data folder>/projects`, but never the data
 * folder itself: where a stick was, nothing may be made on the disk beneath it.
 */
export function makeStoredFolder(folder: string): void {
  const end = folder.lastIndexOf(`${sep}projects${sep}`);
  if (end > 0) statSync(folder.slice(0, end));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}
