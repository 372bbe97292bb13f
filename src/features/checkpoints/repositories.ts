import { relative, resolve } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import { withSlashes } from '../../platform/paths.ts';
import {
  compareRefs,
  isIntact,
  type RefChange,
  type Refs,
  readRefs,
} from './refs.ts';
import type { Snapshot } from './snapshot.ts';
import { childPath, type FileChange, gitFolderOf, parentsOf } from './state.ts';
import type { Store } from './store.ts';

/** Further ones are still restored if they are removed, but not their branches. */
const MAX_REPOSITORIES = 30;
/** What goes with the files: staged changes, settings and a merge under way. */
const BOOKKEEPING =
  /^(index|config|hooks\/.*|(MERGE|CHERRY_PICK|REVERT)_\w+|rebase-\w+(\/.*)?)$/;

/** The refs of each repository, by its working tree. */
export type Repositories = Record<string, Refs | undefined>;

export interface GitDifferences {
  changes: FileChange[];
  refs: RefChange[];
  /** Repositories that the turn made, and that have history of their own. */
  created: string[];
}

/** The repositories that the project's folders lie in. */
export function outerRepositories({ root, roots }: Store): string[] {
  return roots.flatMap((one) => {
    const top = repositoryRoot(resolve(root, one));
    return top ? withSlashes(relative(root, top)) : [];
  });
}

export function nestedRepositories({ folders }: Snapshot): string[] {
  return [...folders.keys()]
    .filter((path) => path.endsWith('/.git'))
    .slice(0, MAX_REPOSITORIES)
    .map(treeOf);
}

export async function readRepositories(
  store: Store,
  trees: string[],
): Promise<Repositories> {
  const read = trees.map(async (tree) => [tree, await readRefs(store, tree)]);
  return Object.fromEntries(await Promise.all(read));
}

/**
 * Inside `.git`, files are restored one by one only if the repository was
 * removed or moved. Otherwise its refs say what the turn did.
 */
export async function sortOutGit(
  store: Store,
  all: FileChange[],
  start: Repositories,
): Promise<GitDifferences> {
  const groups = Map.groupBy(all, ({ path }) => gitFolderOf(path));
  let changes = groups.get(undefined) ?? [];
  const found = { refs: [] as RefChange[], created: [] as string[] };
  const trees = new Set([
    ...outerRepositories(store),
    ...groups.keys().flatMap((folder) => (folder ? [treeOf(folder)] : [])),
  ]);
  for (const tree of trees) {
    const folder = childPath(tree, '.git');
    const own = groups.get(folder) ?? [];
    const head = own.find(({ path }) => path === `${folder}/HEAD`);
    const before = start[tree];
    const after = before && (await readRefs(store, tree));
    if (head?.before.kind === 'absent') {
      if (hasNewHistory(own, all)) found.created.push(folder);
      else changes = changes.concat(own);
    } else if (
      own[0]?.path === folder ||
      head?.after.kind === 'absent' ||
      (before && !after)
    ) {
      changes = changes.concat(own);
    } else {
      const refs =
        before && after ? await compareRefs(store, tree, [before, after]) : [];
      found.refs.push(...refs);
      const gone = own.filter(isObjectGone);
      // After a `git gc` the same history is in other files.
      if (gone.length > 0 && !(before && (await isIntact(store, tree, before))))
        changes = changes.concat(gone.map((one) => ({ ...one, oneWay: true })));
      const hasCommitted = refs.some(
        ({ name, forward }) => forward && name === before?.HEAD,
      );
      for (const change of own) {
        const name = change.path.slice(folder.length + 1);
        if (BOOKKEEPING.test(name) && !(hasCommitted && name !== 'config'))
          changes.push({ ...change, quiet: true });
      }
    }
  }
  return { changes, ...found };
}

function treeOf(gitFolder: string): string {
  return parentsOf(gitFolder).at(-1) ?? '';
}

function isObjectGone({ before, after }: FileChange): boolean {
  return after.kind === 'absent' && objectId(before) !== undefined;
}

/** A repository that has only been moved has the objects that left another place. */
function hasNewHistory(own: FileChange[], all: FileChange[]): boolean {
  const earlier = new Set(all.map(({ before }) => objectId(before)));
  return own.some(
    ({ after }) => objectId(after) && !earlier.has(objectId(after)),
  );
}

function objectId(state: FileChange['before']): string | undefined {
  return state.kind === 'file' && state.id?.startsWith('git-')
    ? state.id
    : undefined;
}
