import { basename, resolve } from 'node:path';
import { writeBlob } from '../../services/storage/blobs.ts';
import { writeLargeBlob } from '../../services/storage/large-blobs.ts';
import { Pace } from './pace.ts';
import { needsBackup, type Step } from './plan.ts';
import type { FileChange } from './state.ts';
import type { Store } from './store.ts';

export const BACKUPS = 'v2/replaced';

/**
 * Copies what the steps are about to replace into `folder`, as plain files that
 * a person can open. Returns the changes that take the steps back.
 */
export async function backUp(
  { root, copies }: Store,
  steps: Step[],
  folder: string,
): Promise<FileChange[]> {
  const pace = new Pace();
  const reverse: FileChange[] = [];
  for (const [at, step] of steps.entries()) {
    const { path, now, before, quiet, oneWay } = step;
    if (pace.due) await pace.pause();
    if (oneWay) continue;
    const change = { path, before: now, after: before, quiet };
    reverse.push(change);
    if (!needsBackup(step)) continue;
    const place = copies.mustStay(step.now)
      ? `${copies.temp.name}/${folder}`
      : folder;
    const copy = `${place}/${copyName(path, at)}`;
    await writeLargeBlob(
      copies.pathOf(copy),
      Bun.file(resolve(root, path)).stream(),
    );
    change.before = { ...step.now, copy };
  }
  const index = reverse.map(({ path, before: state }) => {
    const copy = state.kind === 'file' ? state.copy : undefined;
    return {
      path,
      state,
      copy: copy?.startsWith(folder) ? basename(copy) : undefined,
    };
  });
  writeBlob(
    copies.pathOf(`${folder}/index.json`),
    JSON.stringify(index, null, 2),
  );
  return reverse;
}

/** Saves the earlier content of files that an undo is about to give up on. */
export async function keepUnrestored(
  { copies }: Store,
  changes: FileChange[],
  folder: string,
): Promise<void> {
  for (const [at, { path, before }] of changes.entries()) {
    if (before.kind !== 'file' || copies.mustStay(before)) continue;
    const content = await copies.readWhole(before);
    const name = `${folder}/unrestored-${copyName(path, at)}`;
    if (content) writeBlob(copies.pathOf(name), content);
  }
}

/** A name that any disk takes. */
function copyName(path: string, at: number): string {
  const name = basename(path).replace(/[^\w.-]|\.$/g, '_');
  return `${at}-${name.slice(-80)}`;
}
