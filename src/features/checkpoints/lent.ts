import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Access } from '../../protocol/access.ts';
import type { Snapshot } from './snapshot.ts';
import { childPath, isSame, stateNow } from './state.ts';
import type { Store } from './store.ts';

const REMOVER = /\b(rm|rmdir|rd|del|mv|rimraf|rmtree|rmSync|Remove-Item)\b/i;
/** `.git`, a pattern for dot files, or a listing that takes them in. */
const GIT_FOLDER =
  /\.git\b|(^|[\s/{,])\.[*?[]|dotglob|\bls -\w*a|\bfind \.\/? /i;

/** A guess from the command's words. A wrong yes only costs some copies. */
export function mayRemoveGit(access: Access): boolean {
  if (access.kind !== 'run') return false;
  const { command } = access;
  const removes = REMOVER.test(command) || command.includes(' -delete');
  return removes && GIT_FOLDER.test(command);
}

/** Copies in the files that `snapshot` left to git. */
export function copyLentFiles(store: Store, snapshot: Snapshot): void {
  for (const folder of snapshot.folders.keys()) {
    for (const [name, { state }] of snapshot.entries(folder) ?? []) {
      if (state.kind !== 'file' || !state.inGit) continue;
      const copy = store.objectFile(state.id);
      if (existsSync(copy)) continue;
      const path = childPath(folder, name);
      if (isSame(state, stateNow(store.root, path))) {
        store.keep(join(store.root, path), state);
        continue;
      }
      const content = store.git.read(state.id);
      if (content) writeFileSync(copy, content, { mode: 0o600 });
    }
  }
}
