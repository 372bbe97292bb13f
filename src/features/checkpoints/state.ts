import {
  closeSync,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { join } from 'node:path';

const CHUNK_BYTES = 1 << 20;

export interface FileState {
  kind: 'file';
  id: string;
  mode: number;
  size: number;
  /** The repository holds these very bytes, so the store has them in a pack. */
  inGit?: true;
}

/** What is at a path. */
export type State =
  | FileState
  | { kind: 'absent' }
  | { kind: 'folder'; mode: number }
  | { kind: 'link'; target: string }
  /** Left out on purpose: ignored, secret, or no regular file. */
  | { kind: 'skipped' }
  /** Wanted, but too large or unreadable. */
  | { kind: 'unknown' };

export interface FileChange {
  /** Relative to the project, with slashes. */
  path: string;
  before: State;
  after: State;
}

export function isCovered({ kind }: State): boolean {
  return kind !== 'skipped' && kind !== 'unknown';
}

export function isSame(a: State, b: State): boolean {
  switch (a.kind) {
    case 'file':
      return b.kind === 'file' && a.id === b.id && a.mode === b.mode;
    case 'folder':
      return b.kind === 'folder' && a.mode === b.mode;
    case 'link':
      return b.kind === 'link' && a.target === b.target;
    default:
      return a.kind === 'absent' && b.kind === 'absent';
  }
}

/** What tools fill as they run. Nobody would call that a change to the project. */
const CACHE = /(^|\/)(__pycache__|node_modules|\.(pytest|mypy|ruff)_cache)\//;

/** Whether a person would list it among the files that changed. */
export function isFileChange({ path, before, after }: FileChange): boolean {
  const states = [before, after];
  return (
    states.every(isCovered) &&
    states.some(({ kind }) => kind === 'file' || kind === 'link') &&
    !isSame(before, after) &&
    !CACHE.test(path)
  );
}

/** The folders above a project-relative path, outermost first. */
export function parentsOf(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, at) => names.slice(0, at + 1).join('/'));
}

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function isGitName(name: string): boolean {
  return name.toLowerCase() === '.git';
}

export function statOf(file: string): Stats | undefined {
  return lstatSync(file, { throwIfNoEntry: false });
}

/** How far a date may be off: FAT counts in steps of two seconds, others in ticks. */
export function clockStep({ mtimeMs }: Stats): number {
  return mtimeMs % 1000 === 0 ? 2100 : 30;
}

/** What is at `path` now. Nothing counts as being behind a symlink. */
export function stateNow(root: string, path: string): State {
  try {
    const reachable = parentsOf(path).every((parent) =>
      statOf(join(root, parent))?.isDirectory(),
    );
    const stats = reachable && statOf(join(root, path));
    return stats ? stateOf(join(root, path), stats) : { kind: 'absent' };
  } catch {
    return { kind: 'unknown' };
  }
}

export function stateOf(file: string, stats: Stats): State {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  try {
    if (stats.isSymbolicLink())
      return { kind: 'link', target: readlinkSync(file) };
    if (!stats.isFile()) return { kind: 'skipped' };
    return { kind: 'file', id: idOfFile(file), mode, size: stats.size };
  } catch {
    return { kind: 'unknown' };
  }
}

/** Git's name for the raw bytes: it matches only a blob that is identical. */
export function idOfFile(file: string): string {
  const fd = openSync(file, 'r');
  try {
    const { size } = fstatSync(fd);
    const hash = new Bun.SHA1().update(`blob ${size}\0`);
    const chunk = Buffer.allocUnsafe(Math.min(size + 1, CHUNK_BYTES));
    for (let n = readSync(fd, chunk); n > 0; n = readSync(fd, chunk)) {
      hash.update(chunk.subarray(0, n));
    }
    return hash.digest('hex');
  } finally {
    closeSync(fd);
  }
}
