import {
  chmodSync,
  closeSync,
  ftruncateSync,
  lchownSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { copyAttributes } from '../../platform/attributes.ts';
import { messageOf } from '../../platform/errors.ts';
import { relink } from './hard-links.ts';
import { Pace } from './pace.ts';
import { type Step, stagingName } from './plan.ts';
import { isListed } from './spelling.ts';
import {
  type FileState,
  gitFolderOf,
  hasSameContent,
  identityOf,
  parentsOf,
  type State,
  stateOf,
  statOf,
} from './state.ts';
import type { Store } from './store.ts';
import { isCacheName } from './zones.ts';

export interface Failure {
  path: string;
  reason: string;
}

/** Puts back each `before`. `steps` is sorted, so parents come first. */
export async function restore(store: Store, steps: Step[]): Promise<Failure[]> {
  const { root } = store;
  const pace = new Pace();
  const failures = new Map<string, string>();
  const pass = async (
    order: Step[],
    act: (step: Step) => unknown,
  ): Promise<void> => {
    for (const step of order) {
      if (pace.due) await pace.pause();
      try {
        if (!failures.has(step.path)) await act(step);
      } catch (error) {
        failures.set(step.path, messageOf(error));
      }
    }
  };
  await pass(steps, (step) => step.twin || checkUnchanged(root, step));
  // Moved files step aside first, since they may have swapped places.
  await pass(steps, ({ path, from }) => {
    if (from === undefined) return;
    try {
      if (failures.has(from)) throw new Error(`${from} has just changed`);
      renameSync(resolve(root, from), join(root, stagingName(path)));
    } catch (error) {
      failures.set(from, 'it could not be moved back');
      throw error;
    }
  });
  for (const { path, from } of steps)
    if (from && failures.has(path) && statOf(resolve(root, from)))
      failures.getOrInsert(from, 'it could not be moved back');
  await pass(steps.toReversed(), (step) => step.twin || clear(root, step));
  // Git's files come first, since it holds the content of others.
  const inGit = Object.groupBy(steps, ({ path }) => `${!!gitFolderOf(path)}`);
  await pass(inGit.true ?? [], (step) => put(store, step));
  store.blobs.expect(
    steps.flatMap(({ before }) =>
      before.kind === 'file' && before.inGit ? before : [],
    ),
  );
  await pass(inGit.false ?? [], (step) => put(store, step));
  for (const { path, from } of steps) {
    if (from && failures.has(path) && unstage(root, path, from))
      failures.set(from, 'it could not be moved back');
  }
  await relink(
    store,
    steps.filter(({ path }) => !failures.has(path)),
    pace,
  );
  // Last, since a folder's mode may forbid writing in it.
  await pass(steps.toReversed(), ({ path, before }) => {
    if (before.kind === 'folder') setOwnerAndMode(resolve(root, path), before);
  });
  return [...failures].map(([path, reason]) => {
    const staged = statOf(join(root, stagingName(path)));
    const where = staged ? `; its content is in ${stagingName(path)}` : '';
    return { path, reason: reason + where };
  });
}

/** Returns a file that could not reach `path` to where it was, if that is free. */
function unstage(root: string, path: string, from: string): boolean {
  try {
    if (glanceAt(root, from).kind !== 'absent') return false;
    for (const parent of parentsOf(from)) makeFolder(resolve(root, parent));
    renameSync(join(root, stagingName(path)), resolve(root, from));
    return true;
  } catch {
    return false;
  }
}

/** Making the backup takes a while, and what was saved meanwhile is not in it. */
function checkUnchanged(root: string, { path, now }: Step): void {
  if (now.kind === 'unknown')
    throw new Error('it cannot be read, so no copy of it could be kept');
  const there = glanceAt(root, path);
  if (there.kind !== 'file') return;
  if (now.kind !== 'file' || identityOf(now) !== identityOf(there))
    throw new Error('it has just changed');
}

/** Nothing counts as being behind a symlink. */
function glanceAt(root: string, path: string): State {
  const file = resolve(root, path);
  const stats =
    parentsOf(path).every((one) => statOf(resolve(root, one))?.isDirectory()) &&
    statOf(file);
  return stats ? stateOf(file, stats) : { kind: 'absent' };
}

/** Removes what a rename cannot replace. */
function clear(root: string, { path, before }: Step): void {
  const now = glanceAt(root, path);
  const file = resolve(root, path);
  if (now.kind === 'absent' || now.kind === before.kind) return;
  if (now.kind !== 'folder') {
    if (before.kind === 'absent' || before.kind === 'folder') unlinkSync(file);
  } else if (readdirSync(file).every(isCacheName)) {
    rmSync(file, { recursive: true });
  } else if (before.kind !== 'absent') {
    // This fails with the reason. A new folder that is not empty simply stays.
    rmdirSync(file);
  }
}

async function put(store: Store, step: Step): Promise<void> {
  const { root } = store;
  const { path, before, now, from, leaves } = step;
  if (before.kind === 'absent') return;
  for (const parent of parentsOf(path)) makeFolder(resolve(root, parent));
  const file = resolve(root, path);
  if (before.kind === 'folder') return makeFolder(file);
  if (step.twin && isListed(root, step.twin))
    throw new Error(`${step.twin} is in its way`);
  if (from !== undefined) renameSync(join(root, stagingName(path)), file);
  if (from !== undefined || hasSameContent(now, before))
    return setOwnerAndMode(file, before);

  // Always the same name, so that the next undo clears what a killed one left.
  const temp = join(dirname(file), `${stagingName(path)}.tmp`);
  rmSync(temp, { force: true });
  try {
    if (before.kind === 'link') symlinkSync(before.target, temp);
    if (before.kind === 'file')
      await fill(temp, 'wx', store.copies.read(before));
    if (!leaves && mustRewrite(now, before)) {
      await fill(file, 'r+', Bun.file(temp).stream());
      setOwnerAndMode(file, before);
    } else {
      if (now.kind === 'file' && before.kind === 'file' && !leaves)
        copyAttributes(file, temp);
      setOwnerAndMode(temp, before);
      renameSync(temp, file);
    }
  } finally {
    rmSync(temp, { force: true });
  }
}

/** A rename would detach the file from its hard links, or from its owner. */
function mustRewrite(now: State, before: State): before is FileState {
  if (now.kind !== 'file' || before.kind !== 'file') return false;
  // A record of the first format has no inodes.
  if (before.inode === undefined) return now.linked === true;
  const isOthers = before.owner !== undefined && process.getuid?.() !== 0;
  return (
    now.inode === before.inode &&
    (now.mode & 0o200) !== 0 &&
    (before.linked === true || isOthers)
  );
}

async function fill(
  file: string,
  flags: string,
  pieces: AsyncIterable<Uint8Array>,
): Promise<void> {
  const descriptor = openSync(file, flags, 0o600);
  const pace = new Pace();
  try {
    let size = 0;
    for await (const piece of pieces) {
      writeFileSync(descriptor, piece);
      size += piece.length;
      if (pace.due) await pace.pause();
    }
    ftruncateSync(descriptor, size);
  } finally {
    closeSync(descriptor);
  }
}

/** FAT has neither, and only root can give a file away. */
function setOwnerAndMode(file: string, state: State): void {
  try {
    if ('owner' in state && state.owner) lchownSync(file, ...state.owner);
  } catch {
    // It stays with the user who runs the undo.
  }
  try {
    if ('mode' in state) chmodSync(file, state.mode);
  } catch {
    // It has the mode that the file system gives every file.
  }
}

/** Fails on a symlink, which could lead out of the project. */
function makeFolder(folder: string): void {
  if (!statOf(folder)?.isDirectory()) mkdirSync(folder);
}
