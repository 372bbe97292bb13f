/** Records the guarded files, and puts one back. */
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';

const IN_GIT = ['config', 'config.worktree', 'commondir', 'hooks'];

/** A `frame` is a folder that matters only for what it leads to. */
export interface Entry {
  type: 'file' | 'link' | 'folder' | 'frame' | 'other';
  mode: number;
  stamp: string;
  content?: Buffer;
}

/** Parents come before their children. */
export type Snapshot = Map<string, Entry>;

export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function modeOf(path: string): number {
  return fs.statSync(path).mode & 0o7777;
}

export function contentOf(path: string, { type }: Entry): Buffer | undefined {
  if (type === 'link') return attempt(() => fs.readlinkSync(path, 'buffer'));
  return type === 'file' ? attempt(() => fs.readFileSync(path)) : undefined;
}

/** Records `path`, and returns the names in it if it is a folder. */
function add(found: Snapshot, path: string, as: 'folder' | 'frame'): string[] {
  const stat = attempt(() => fs.lstatSync(path, { throwIfNoEntry: false }));
  if (!stat) return [];
  if (stat.isDirectory()) {
    found.set(path, { type: as, mode: 0, stamp: as });
    // A folder that cannot be listed would hide what is in it.
    if ((stat.mode & 0o500) !== 0o500) {
      attempt(() => fs.chmodSync(path, stat.mode | 0o700));
    }
    return attempt(() => fs.readdirSync(path)) ?? [];
  }
  const special = stat.isSymbolicLink() ? 'link' : 'other';
  found.set(path, {
    type: stat.isFile() ? 'file' : special,
    mode: stat.mode & 0o777,
    stamp: `${stat.ino} ${stat.size} ${stat.ctimeMs}`,
  });
  return [];
}

export function addFrame(found: Snapshot, path: string): string[] {
  return add(found, path, 'frame');
}

export function addTree(found: Snapshot, path: string): void {
  const as = basename(path) === 'hooks' ? 'frame' : 'folder';
  for (const name of add(found, path, as)) {
    if (!name.endsWith('.sample')) addTree(found, join(path, name));
  }
}

export function addGitFolder(found: Snapshot, folder: string): void {
  for (const name of addFrame(found, folder)) {
    const path = join(folder, name);
    const lower = name.toLowerCase();
    if (IN_GIT.includes(lower)) addTree(found, path);
    if (lower === 'modules' || lower === 'worktrees') addNested(found, path);
  }
}

/** A submodule's name may have slashes, so its folder is at any depth. */
function addNested(found: Snapshot, folder: string): void {
  const names = addFrame(found, folder);
  if (names.includes('HEAD')) addGitFolder(found, folder);
  else for (const name of names) addNested(found, join(folder, name));
}

/** Whether a file came back. Nothing does in a repository that is gone. */
export function putBack(path: string, { type, mode, content }: Entry): boolean {
  if (!fs.existsSync(dirname(path)) || fs.existsSync(path)) return false;
  const isSettingsHome = ['hooks', '.claude'].includes(basename(path));
  if (type === 'folder' || (type === 'frame' && isSettingsHome)) {
    fs.mkdirSync(path);
  }
  if (!content) return false;
  if (type === 'link') fs.symlinkSync(content, path);
  else fs.writeFileSync(path, content, { mode, flag: 'wx' });
  return true;
}
