import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { makeStoredFolder } from '../../platform/stored-folder.ts';
import {
  type FileChange,
  isSame,
  parentsOf,
  type State,
  stateNow,
  statOf,
} from './state.ts';
import { type Store, setMode } from './store.ts';

export interface Failure {
  path: string;
  reason: string;
}

/** Copies what is about to be replaced, under names that any disk takes. */
export function keepReplaced(
  store: Store,
  changes: FileChange[],
  folder: string,
): void {
  const index = changes.map(({ path }, at) => {
    const state = stateNow(store.root, path);
    if (state.kind !== 'file') return { path, state };
    const copy = copyName(path, at);
    makeStoredFolder(folder);
    copyFileSync(join(store.root, path), join(folder, copy));
    return { path, state, copy };
  });
  store.write(join(folder, 'index.json'), JSON.stringify(index, null, 2));
}

/** Saves the earlier content of files that an undo is about to give up on. */
export function keepUnrestored(
  store: Store,
  changes: FileChange[],
  folder: string,
): void {
  for (const [at, { path, before }] of changes.entries()) {
    const content = before.kind === 'file' && store.content(before);
    if (!content) continue;
    writeFileSync(join(folder, `unrestored-${copyName(path, at)}`), content);
  }
}

function copyName(path: string, at: number): string {
  const name = basename(path).replace(/[^\w.-]|\.$/g, '_');
  return `${at}-${name.slice(-80)}`;
}

/** Puts back each `before`. `changes` is sorted, so parents come first. */
export function restore(store: Store, changes: FileChange[]): Failure[] {
  const failures = new Map<string, string>();
  const pass = (
    order: FileChange[],
    step: (change: FileChange) => void,
  ): void => {
    for (const change of order) {
      try {
        if (!failures.has(change.path)) step(change);
      } catch (error) {
        failures.set(change.path, messageOf(error));
      }
    }
  };
  pass(changes.toReversed(), (change) => clear(store.root, change));
  store.packs.expect(
    changes.flatMap(({ before }) =>
      before.kind === 'file' && before.inGit ? before : [],
    ),
  );
  pass(changes, (change) => put(store, change));
  // Last, since a folder's mode may forbid writing in it.
  pass(changes.toReversed(), ({ path, before }) => {
    if (before.kind === 'folder') setMode(join(store.root, path), before.mode);
  });
  return [...failures].map(([path, reason]) => ({ path, reason }));
}

/** Removes what a rename cannot replace. */
function clear(root: string, { path, before }: FileChange): void {
  const now = stateNow(root, path);
  if (now.kind === 'unknown')
    throw new Error('it cannot be read, so no copy of it could be kept');
  const file = join(root, path);
  if (now.kind === 'absent' || now.kind === before.kind) return;
  if (now.kind !== 'folder') {
    if (before.kind === 'absent' || before.kind === 'folder') unlinkSync(file);
  } else if (before.kind !== 'absent' || readdirSync(file).length === 0) {
    // A new folder stays if it holds files that are not the turn's to remove.
    rmdirSync(file);
  }
}

function put(store: Store, { path, before }: FileChange): void {
  const { root } = store;
  if (before.kind === 'absent' || isSame(before, stateNow(root, path))) return;
  for (const parent of parentsOf(path)) makeFolder(join(root, parent));
  const file = join(root, path);
  if (before.kind === 'folder') {
    makeFolder(file);
    return;
  }
  // Always the same name, so that the next undo clears what a killed one left.
  const temp = join(dirname(file), `.minicode-${Bun.hash(path)}`);
  rmSync(temp, { force: true });
  try {
    create(store, temp, before);
    renameSync(temp, file);
  } finally {
    rmSync(temp, { force: true });
  }
}

function create(store: Store, file: string, state: State): void {
  if (state.kind === 'link') symlinkSync(state.target, file);
  if (state.kind !== 'file') return;
  const content = store.content(state);
  if (!content)
    throw new Error(
      state.inGit ? 'git no longer has its content' : 'its copy is gone',
    );
  writeFileSync(file, content, { mode: state.mode });
  setMode(file, state.mode);
}

/** Fails on a symlink, which could lead out of the project. */
function makeFolder(folder: string): void {
  if (!statOf(folder)?.isDirectory()) mkdirSync(folder);
}
