import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import {
  isFolder,
  listFolder,
  readStart,
  repositoryRoot,
} from './find-file.ts';
import { isInside, realPath } from './paths.ts';

/** A repository's files in one folder: its main checkout, or a linked worktree. */
export interface Checkout {
  root: string;
  /** Holds its HEAD and its index. */
  gitDir: string;
  /** Holds what all checkouts share: objects, branches and settings. */
  commonDir: string;
}

/** The checkout that holds `folder`. Git is not run. */
export function checkoutOf(folder: string): Checkout | undefined {
  const root = repositoryRoot(folder);
  if (!root) return undefined;
  const dotGit = join(root, '.git');
  const [, pointer] = /^gitdir: (.+)/.exec(firstLine(dotGit)) ?? [];
  const gitDir = realPath(pointer ? resolve(root, pointer) : dotGit);
  const common = firstLine(join(gitDir, 'commondir'));
  return { root, gitDir, commonDir: realPath(resolve(gitDir, common)) };
}

/** The branch, or the start of a detached commit. */
export function branchOf({ gitDir }: Checkout): string {
  const head = firstLine(join(gitDir, 'HEAD'));
  return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? head.slice(0, 7);
}

/**
 * The folder that stands for the repository of `folder`, and is the same for
 * all its subfolders and worktrees. A repository of the whole home folder holds
 * unrelated projects, and so has none.
 */
export function mainRootOf(folder: string): string | undefined {
  const checkout = checkoutOf(folder);
  if (!checkout) return undefined;
  const main = isLinked(checkout) ? rootOf(checkout.commonDir) : checkout.root;
  return isInside(main, realPath(homedir())) ? undefined : main;
}

/** The roots of the repository's other checkouts that still exist. */
export function otherCheckouts(checkout: Checkout): string[] {
  const main = mainRootOf(checkout.root);
  if (!main) return [];
  const records = join(checkout.commonDir, 'worktrees');
  const linked = listFolder(records).map((name) =>
    dirname(linkBack(join(records, name))),
  );
  return [main, ...linked].filter(
    (root) =>
      root !== checkout.root && isFolder(root) && mainRootOf(root) === main,
  );
}

/** Any folder can point to a repository, so that must name it in turn. */
export function isLinked({ root, gitDir, commonDir }: Checkout): boolean {
  return (
    dirname(gitDir) === join(commonDir, 'worktrees') &&
    linkBack(gitDir) === join(root, '.git')
  );
}

function linkBack(gitDir: string): string {
  const path = resolve(gitDir, firstLine(join(gitDir, 'gitdir')));
  return join(realPath(dirname(path)), basename(path));
}

/** A bare repository has no checkout of its own. */
function rootOf(commonDir: string): string {
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

function firstLine(path: string): string {
  return readStart(path, 4096).toString().split('\n', 1)[0]?.trim() ?? '';
}
