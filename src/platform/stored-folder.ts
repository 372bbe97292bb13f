import { existsSync, mkdirSync } from 'node:fs';
import { sep } from 'node:path';
import { UsageError } from './errors.ts';

/** Call it before a write that would make the missing folders above it. */
export function requireFolder(folder: string): void {
  if (existsSync(folder)) return;
  throw new UsageError(
    `The folder ${folder} is gone. Put it or its disk back, and try again.`,
  );
}

/** One that is not `writable` may never have been made. */
export function requireDataFolder({
  dataDir,
  vault = dataDir,
  writable,
}: {
  dataDir: string;
  vault?: string;
  writable: boolean;
}): void {
  if (writable) requireFolder(vault);
}

/**
 * Makes a private folder under `<data folder>/projects`, but never the data
 * folder itself: where a stick was, nothing may be made on the disk beneath it.
 */
export function makeStoredFolder(folder: string): void {
  const end = folder.lastIndexOf(`${sep}projects${sep}`);
  if (end > 0) requireFolder(folder.slice(0, end));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}
