import { resolve } from 'node:path';
import { type Git, gitIn } from './git.ts';
import type { Store } from './store.ts';

const SAVED = 'refs/minicode/undone';
/** A remote's branches can be fetched again. */
const WATCHED = ['refs/heads', 'refs/tags', 'refs/stash', 'refs/notes', SAVED];

/** By name. `HEAD` holds a branch's full name, or a commit if it is detached. */
export type Refs = Record<string, string | undefined>;

export interface RefChange {
  /** The repository's working tree, from the project. */
  repository: string;
  name: string;
  before?: string;
  after?: string;
  /** `after` only adds commits to `before`. */
  forward?: true;
}

function gitOf({ root, host }: Store, repository: string): Git {
  return gitIn(resolve(root, repository), root, host);
}

/** Nothing if git is not installed, or this is no repository. */
export async function readRefs(
  store: Store,
  repository: string,
): Promise<Refs | undefined> {
  const git = gitOf(store, repository);
  const format = '--format=%(HEAD)%(objectname) %(refname)';
  const lines = (await git(['for-each-ref', format, ...WATCHED]))?.toString();
  if (lines === undefined) return undefined;
  const refs: Refs = {};
  for (const [, mark, id, name = ''] of lines.matchAll(/^(.)(\w+) (.+)$/gm)) {
    refs[name] = id;
    if (mark === '*') refs.HEAD = name;
  }
  refs.HEAD ??= (
    (await git(['symbolic-ref', 'HEAD'])) ?? (await git(['rev-parse', 'HEAD']))
  )
    ?.toString()
    .trim();
  return refs;
}

export async function compareRefs(
  store: Store,
  repository: string,
  [start, end]: [Refs, Refs],
): Promise<RefChange[]> {
  const git = gitOf(store, repository);
  const changes: RefChange[] = [];
  for (const name of Object.keys({ ...start, ...end })) {
    const [before, after] = [start[name], end[name]];
    if (before === after) continue;
    const forward =
      name !== 'HEAD' &&
      after &&
      (!before || (await contains(git, name, after, before)));
    changes.push({
      repository,
      name,
      before,
      after,
      ...(forward && { forward: true }),
    });
  }
  return changes;
}

/** Whether all the history that `refs` had is still there. */
export async function isIntact(
  store: Store,
  repository: string,
  refs: Refs,
): Promise<boolean> {
  const ids = Object.values(refs).filter((one) => !one?.startsWith('refs/'));
  const args = ['rev-list', '--objects', '--quiet', '--stdin'];
  const input = `${ids.join('\n')}\n`;
  return (await gitOf(store, repository)(args, { input })) !== undefined;
}

export interface RefOutcome {
  /** Sentences for the user. */
  notes: string[];
  /** The changes that would take this back. */
  reverse: RefChange[];
  ok: boolean;
}

/**
 * Puts back branches that were deleted or rewritten, and the branch that was
 * checked out. No commit is dropped: new ones stay, on their branch or a ref.
 */
export async function restoreRefs(
  store: Store,
  changes: RefChange[],
  hasIndex: (repository: string) => boolean,
): Promise<RefOutcome> {
  const outcome: RefOutcome = { notes: [], reverse: [], ok: true };
  for (const [repository, own] of Map.groupBy(
    changes,
    (one) => one.repository,
  )) {
    const git = gitOf(store, repository);
    const now = (await readRefs(store, repository)) ?? {};
    const say = (text: string): unknown =>
      outcome.notes.push(repository ? `${repository}: ${text}` : text);
    // A repository around the project has files that undo knows nothing of.
    const isOurs = !repository.endsWith('..');
    const head = async (): Promise<string> =>
      String(await git(['rev-parse', 'HEAD']));
    const headWas = await head();
    // HEAD comes last, since its branch may have to be made again first.
    for (const change of own.toSorted((a, b) => (a.name < b.name ? 1 : -1))) {
      const { name, before, after, forward } = change;
      if (now[name] === before) continue;
      if (forward || !before) {
        if (now[name]) say(whatStays(change));
      } else if (now[name] !== after || !isOurs) {
        say(
          `${short(name)} was ${short(before)} before, and is left as it is.`,
        );
      } else if (await putBack(git, change, say)) {
        outcome.reverse.push({
          repository,
          name,
          before: after,
          after: before,
        });
      } else {
        outcome.ok = false;
        say(`Git could not put ${short(name)} back to ${short(before)}.`);
      }
    }
    if (!hasIndex(repository) && (await head()) !== headWas)
      await git(['read-tree', 'HEAD']);
  }
  return outcome;
}

async function putBack(
  git: Git,
  { name, before = '', after }: RefChange,
  say: (text: string) => void,
): Promise<boolean> {
  const isCommit = after && !after.startsWith('refs/');
  if (isCommit && !(await contains(git, '', before, after))) {
    const saved = `${SAVED}/${short(after)}`;
    if (!(await git(['update-ref', saved, after]))) return false;
    say(`The commit ${short(after)} is kept as ${saved}.`);
  }
  const reason = ['-m', 'minicode undo'];
  const done = await git(
    before.startsWith('refs/')
      ? ['symbolic-ref', ...reason, name, before]
      : [
          'update-ref',
          '--no-deref',
          '--create-reflog',
          ...reason,
          name,
          before,
        ],
  );
  if (done) say(`${short(name)} is back on ${short(before)}.`);
  return done !== undefined;
}

/** A stash's earlier entries are in its log, not among its ancestors. */
async function contains(
  git: Git,
  name: string,
  tip: string,
  commit: string,
): Promise<boolean> {
  if (name === 'refs/stash')
    return (await git(['rev-list', '-g', name]))?.includes(commit) ?? false;
  return (
    (await git(['merge-base', '--is-ancestor', commit, tip])) !== undefined
  );
}

function whatStays({ name, before, after = '' }: RefChange): string {
  if (name === 'refs/stash') return `The new stash ${short(after)} stays.`;
  return before
    ? `The commits after ${short(before)} stay on ${short(name)}. Restored files show as changes to them.`
    : `${short(name)} is new, and stays on ${short(after)}.`;
}

export function short(ref: string): string {
  return ref.startsWith('refs/')
    ? ref.replace(/^refs\/(heads\/|tags\/)?/, '')
    : ref.slice(0, 7);
}
