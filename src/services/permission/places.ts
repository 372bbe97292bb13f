import { dirname } from 'node:path';
import { ancestors, isInside } from '../../platform/paths.ts';
import { isSecretFile } from '../secrets/file-names.ts';

/** The folders that permissions go by. All have their symlinks resolved. */
export interface Places {
  /** The project: where the session works. */
  cwd: string;
  /** Where the project's own configuration is: `cwd`, or a folder above it. */
  root: string;
  /** The repository's other folders above `cwd` whose deny and ask rules hold. */
  outerRoots?: readonly string[];
  /** More project folders, from `--add-dir`. It grows with `/add-dir`. */
  added: string[];
  /** Files that the user's hooks run. */
  scripts?: readonly string[];
  home: string | undefined;
  dataDir: string;
  /** The green folder, if minicode runs from one. */
  greenDir: string | undefined;
  /** Always readable, such as spilled output. */
  readable: string[];
}

/** Trailing dots and spaces mean nothing to Windows, nor `GIT~1` more. */
const CONTROL_FILE =
  /[\\/](\.git|git~1|\.minicode|\.claude|\.agents|\.mcp\.json)[. ]*$/i;

/** Whether `path` is in the working folder, or in one that was added. */
export function isInProject(path: string, { cwd, added }: Places): boolean {
  return [cwd, ...added].some((folder) => isInside(folder, path));
}

/** Whether minicode may keep a key in this file. */
export function holdsKeys(
  path: string,
  { dataDir, greenDir }: Places,
): boolean {
  const folder = dirname(path).toLowerCase();
  if (folder === dataDir.toLowerCase())
    return /[\\/](config|mcp|keys|platforms)\.json$/i.test(path);
  return folder === greenDir?.toLowerCase() && /[\\/]config\.json$/i.test(path);
}

/** The secret file or folder that `path` is, or is in. */
export function secretAt(path: string, places: Places): string | undefined {
  if (places.readable.some((folder) => isInside(folder, path)))
    return undefined;
  if (isInOwn(places.dataDir, path, places)) return places.dataDir;
  return isSecretFile(path)
    ? ancestors(path).findLast(isSecretFile)
    : undefined;
}

/** The part of `path` that configures git or minicode, and so can run code. */
export function controlAt(path: string, places: Places): string | undefined {
  const { cwd, dataDir, greenDir, scripts } = places;
  if (scripts?.includes(path)) return path;
  return (
    [dataDir, greenDir].find(
      (folder) => folder && isInOwn(folder, path, places),
    ) ??
    ancestors(path).find((one) => CONTROL_FILE.test(one) && !isInside(one, cwd))
  );
}

/** A project may itself be kept below one of minicode's folders. */
function isInOwn(folder: string, path: string, { cwd }: Places): boolean {
  const inNestedProject =
    cwd !== folder && isInside(folder, cwd) && isInside(cwd, path);
  return isInside(folder, path) && !inNestedProject;
}

/** Whether a command that may use all of `folder` could reach keys or minicode. */
export function exposes(
  folder: string,
  { home, dataDir, greenDir }: Places,
): boolean {
  return [home, dataDir, greenDir].some((own) => own && isInside(folder, own));
}
