import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import { idOfFile } from './file-bytes.ts';
import type { Pace } from './pace.ts';

/** A larger file is neither read nor copied. */
export const MAX_FILE_BYTES = 256 << 20;

const OWN_UID = process.getuid?.();
const OWN_GID = process.getgid?.();

/** Git names these by their content, and never changes them. */
const GIT_OBJECT =
  /(?:^|\/)\.git\/(?:.+\/)?objects\/((?:\w\w\/)+[0-9a-f]{38,}|pack\/pack-[0-9a-f]{40,}\.\w+)$/;

/** A stretch of a pack. `hash` is there if the file has several. */
export type Chunk = [pack: string, at: number, length: number, hash?: string];

/** User and group, where they are not minicode's own. */
type Owner = { owner?: [uid: number, gid: number] };

export interface FileState extends Owner {
  kind: 'file';
  mode: number;
  size: number;
  /** With the size, these two tell a file that was not read, or has moved. */
  inode?: number;
  modified?: number;
  /** A hash of the content, if it was read. */
  id?: string;
  /** It has other hard links. */
  linked?: true;
  /** It is ignored or secret, so no copy of it may travel unsealed. */
  private?: true;
  /** Where its content is kept: in packs, in a stored file, or by git. */
  chunks?: Chunk[];
  copy?: string;
  inGit?: true;
}

/** What is at a path. */
export type State =
  | FileState
  | { kind: 'absent' }
  | ({ kind: 'folder'; mode: number } & Owner)
  | ({ kind: 'link'; target: string } & Owner)
  /** Not looked into: a cache, minicode's own data, a pipe or a socket. */
  | { kind: 'skipped' }
  /** Unreadable, or past a limit. As a change's `after`, it makes undo ask first. */
  | { kind: 'unknown' };

export interface FileChange {
  /** From the project, with slashes. */
  path: string;
  before: State;
  after: State;
  /** Git's own bookkeeping, which is restored if it can be, and never listed. */
  quiet?: true;
  /** History that was put back into a living repository, which redo leaves. */
  oneWay?: true;
}

export function isKnown({ kind }: State): boolean {
  return kind !== 'skipped' && kind !== 'unknown';
}

export function isSame(a: State, b: State): boolean {
  switch (a.kind) {
    case 'file':
      return b.kind === 'file' && a.mode === b.mode && hasSameContent(a, b);
    case 'folder':
      return b.kind === 'folder' && a.mode === b.mode;
    case 'link':
      return b.kind === 'link' && a.target === b.target;
    default:
      return a.kind === 'absent' && b.kind === 'absent';
  }
}

export function hasSameContent(a: State, b: State): boolean {
  if (a.kind !== 'file' || b.kind !== 'file') return false;
  return a.id && b.id ? a.id === b.id : identityOf(a) === identityOf(b);
}

/** What a file keeps when it is renamed. */
export function identityOf({ inode, size, modified }: FileState): string {
  return `${inode}:${size}:${modified}`;
}

export function hasCopy({ chunks, copy, inGit }: FileState): boolean {
  return Boolean(chunks ?? copy ?? inGit);
}

/** `state`, with the content and the copy of `known`. */
export function withCopyOf(known: FileState, state: FileState): FileState {
  const { id, chunks, copy, inGit } = known;
  return { ...state, id, chunks, copy, inGit };
}

/** The id of one of git's object files, which need not be read to get it. */
export function gitObjectId(path: string, size: number): string | undefined {
  const name = GIT_OBJECT.exec(path)?.[1];
  return name && `git-${name.replaceAll('/', '')}-${size}`;
}

/** The folders above a path, outermost first. */
export function parentsOf(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, at) => names.slice(0, at + 1).join('/'));
}

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** The `.git` folder that holds `path`, or is it. */
export function gitFolderOf(path: string): string | undefined {
  return /^(.*?\/)??\.git(?=\/|$)/i.exec(path)?.[0];
}

export function statOf(file: string): Stats | undefined {
  return lstatSync(file, { throwIfNoEntry: false });
}

/** How far a date may be off: FAT counts in steps of two seconds, others in ticks. */
export function clockStep({ mtimeMs }: Stats): number {
  return mtimeMs % 1000 === 0 ? 2100 : 30;
}

/** What is at `path` now. Nothing counts as being behind a symlink. */
export async function stateNow(
  root: string,
  path: string,
  pace: Pace,
): Promise<State> {
  if (pace.due) await pace.pause();
  const file = resolve(root, path);
  try {
    const reachable = parentsOf(path).every((parent) =>
      statOf(resolve(root, parent))?.isDirectory(),
    );
    const stats = reachable && statOf(file);
    if (!stats) return { kind: 'absent' };
    const state = stateOf(file, stats);
    if (state.kind !== 'file') return state;
    state.id = gitObjectId(path, state.size);
    if (state.size <= MAX_FILE_BYTES) state.id ??= await idOfFile(file, pace);
    return state;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return { kind: 'unknown' };
  }
}

/** Reads no content. */
export function stateOf(file: string, stats: Stats): State {
  const mode = stats.mode & 0o7777;
  const { uid, gid } = stats;
  const isOwn = uid === (OWN_UID ?? uid) && gid === (OWN_GID ?? gid);
  const owner: Owner['owner'] = isOwn ? undefined : [uid, gid];
  if (stats.isDirectory()) return { kind: 'folder', mode, owner };
  if (stats.isSymbolicLink())
    return { kind: 'link', target: readlinkSync(file), owner };
  if (!stats.isFile()) return { kind: 'skipped' };
  const { size, ino: inode, mtimeMs: modified, nlink } = stats;
  const linked = nlink > 1 || undefined;
  return { kind: 'file', mode, size, inode, modified, owner, linked };
}
