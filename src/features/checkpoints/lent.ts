import type { Access } from '../../protocol/access.ts';
import type { Snapshot } from './snapshot.ts';
import type { FileState } from './state.ts';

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

/** The files that `snapshot` left to git. */
export function lentFiles(snapshot: Snapshot): FileState[] {
  return [...snapshot.folders.keys()]
    .flatMap((folder) => [...(snapshot.entries(folder)?.values() ?? [])])
    .flatMap(({ state }) =>
      state.kind === 'file' && state.inGit ? state : [],
    );
}
