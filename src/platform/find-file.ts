import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { ancestors } from './paths.ts';

/** The path of `folder/names…` in any letter case; the exact case wins. */
export function findFile(
  folder: string,
  ...names: string[]
): string | undefined {
  const [name, ...rest] = names;
  if (name === undefined) return folder;
  const found = findName(listFolder(folder), name);
  return found && findFile(join(folder, found), ...rest);
}

/** How `name` is spelled among a folder's `entries`. */
export function findName(entries: string[], name: string): string | undefined {
  return entries.includes(name)
    ? name
    : entries.find((entry) => entry.toLowerCase() === name.toLowerCase());
}

/** The names in a folder; none if it is absent or closed to us. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The root of the git repository that holds `folder`. */
export function repositoryRoot(folder: string): string | undefined {
  return ancestors(folder).find((dir) => existsSync(join(dir, '.git')));
}

/** As `findFile`, but for a file to be written: if it is absent, where it would go. */
export function placeFile(folder: string, ...names: string[]): string {
  return names.reduce(
    (parent, name) => findFile(parent, name) ?? join(parent, name),
    folder,
  );
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function canWrite(path: string): boolean {
  return hasAccess(path, constants.W_OK);
}

export function canRun(path: string): boolean {
  return hasAccess(path, constants.X_OK);
}

function hasAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** The first bytes of a file; none if it cannot be read. */
export function readStart(path: string, bytes: number): Buffer {
  const buffer = Buffer.allocUnsafe(bytes);
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    return buffer.subarray(0, readSync(file, buffer));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
