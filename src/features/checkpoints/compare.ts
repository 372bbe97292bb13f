import { isSecretFile } from '../../services/secrets/file-names.ts';
import type { Pace } from './pace.ts';
import type { Snapshot } from './snapshot.ts';
import {
  type FileChange,
  gitFolderOf,
  identityOf,
  isKnown,
  isSame,
  parentsOf,
  type State,
  stateNow,
} from './state.ts';

export interface Differences {
  changes: FileChange[];
  /** Paths that changed, and whose earlier state is not known. */
  uncovered: string[];
  /** Folders of dependencies or build output in which something changed. */
  generated: string[];
}

/** `edits` are earlier states that file tools saved, which outrank `start`. */
export async function compare(
  root: string,
  [start, end]: [Snapshot, Snapshot],
  edits: ReadonlyMap<string, State>,
  pace: Pace,
): Promise<Differences> {
  const changes: FileChange[] = [];
  const uncovered: string[] = [];
  const inGenerated = new Map<string, FileChange[]>();
  for (const path of await pathsToCompare(start, end, edits.keys(), pace)) {
    if (pace.due) await pace.pause();
    const [first, last] = [start.entry(path), end.entry(path)];
    const before = edits.get(path) ?? first.state;
    if (!isKnown(before)) {
      if (first.changed && first.changed !== last.changed) uncovered.push(path);
      continue;
    }
    const isNewCache =
      before.kind === 'absent' && last.state.kind === 'skipped';
    if (isNewCache && !edits.has(path)) continue;
    const after = isKnown(last.state)
      ? last.state
      : await stateNow(root, path, pace);
    if (isSame(before, after)) continue;
    const side = before.kind === 'absent' ? end : start;
    const top =
      !edits.has(path) &&
      side.entry(path).generated &&
      [...parentsOf(path), path].find((one) => side.entry(one).generated);
    const list = top ? inGenerated.getOrInsert(top, []) : changes;
    list.push({ path, before, after });
  }

  // A file that moved in or out has to be moved back, so its folder is listed in full.
  const tops = [...inGenerated.keys()];
  const crossed = tops.filter((top) =>
    sharesFiles(inGenerated.get(top) ?? [], [
      ...changes,
      ...tops.flatMap(
        (other) => (other !== top && inGenerated.get(other)) || [],
      ),
    ]),
  );
  return {
    changes: sortedByPath(
      changes.concat(crossed.flatMap((top) => inGenerated.get(top) ?? [])),
    ),
    uncovered,
    generated: tops.filter((top) => !crossed.includes(top)),
  };
}

export async function pathsToCompare(
  a: Snapshot,
  b: Snapshot,
  more: Iterable<string>,
  pace: Pace,
): Promise<Set<string>> {
  const paths = new Set(more);
  for (const some of [a.pathsThatMayDiffer(b), b.pathsThatMayDiffer(a)]) {
    for (const path of some) {
      if (pace.due) await pace.pause();
      paths.add(path);
    }
  }
  return paths;
}

/** Parents come first. */
export function sortedByPath<T extends { path: string }>(items: T[]): T[] {
  return items.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

/** Whether a person would list it among the files that changed. */
export function isFileChange({ path, before, after }: FileChange): boolean {
  const states = [before, after];
  // What a build or a test run writes among ignored files is no news.
  const isByproduct =
    after.kind === 'file' && after.private && !isSecretFile(`/${path}`);
  return (
    states.every(isKnown) &&
    states.some(({ kind }) => kind === 'file' || kind === 'link') &&
    !isSame(before, after) &&
    !isByproduct &&
    !gitFolderOf(path)
  );
}

function sharesFiles(some: FileChange[], others: FileChange[]): boolean {
  const identities = (list: FileChange[], side: 'before' | 'after') =>
    new Set(
      list.flatMap(({ [side]: state }) =>
        state.kind === 'file' ? identityOf(state) : [],
      ),
    );
  return (
    !identities(some, 'before').isDisjointFrom(identities(others, 'after')) ||
    !identities(some, 'after').isDisjointFrom(identities(others, 'before'))
  );
}
