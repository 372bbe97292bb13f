import { join, resolve } from 'node:path';
import {
  listStored,
  makeFolder,
  removeStored,
  writeBlob,
} from '../../services/storage/blobs.ts';
import { lockOn } from '../../services/storage/journal.ts';
import { tryReadRecord } from '../../services/storage/records.ts';
import { shownPath } from '../../services/storage/vaults.ts';
import { BACKUPS, backUp, keepUnrestored } from './backup.ts';
import { sortedByPath } from './compare.ts';
import { leaveNotice } from './notices.ts';
import { type Plan, planUndo } from './plan.ts';
import { type RefChange, restoreRefs } from './refs.ts';
import { NOTHING, type UndoReport } from './report.ts';
import { restore } from './restore.ts';
import { isListed } from './spelling.ts';
import {
  childPath,
  type FileChange,
  isSame,
  type State,
  statOf,
} from './state.ts';
import { hasEffects, type Store, type TurnRecord } from './store.ts';
import { closeIfKilled } from './turn-end.ts';

export const UNDOS = 'v2/undos';

/** What to do with files changed since. `later` leaves them on record. */
export type Decision = 'overwrite' | 'keep' | 'later' | 'cancel';
export type Decide = (plan: Plan, what: Undoable) => Promise<Decision>;

/** Turns, newest first, and what taking them back comes to. */
export interface Undoable {
  turns: TurnRecord[];
  changes: FileChange[];
  refs: RefChange[];
}

/** What an undo replaced, which is what `redo` puts back. */
export interface UndoRecord extends Undoable {
  id: string;
}

interface Outcome {
  report: UndoReport;
  /** The changes that are still to be taken back. */
  rest: FileChange[];
  reverse?: Pick<UndoRecord, 'id' | 'changes' | 'refs'>;
}

/** The newest turn that changed something, of one session or of any; none or one. */
export async function lastTurn(
  store: Store,
  session?: string,
): Promise<TurnRecord[]> {
  for (const record of store.turns()) {
    if (session && record.session && record.session !== session) continue;
    const turn = await closeIfKilled(store, record);
    if (hasEffects(turn)) return [turn];
  }
  return [];
}

/**
 * Takes back closed turns, given newest first, as one step. A file that cannot
 * be restored stays on record, and holds up older turns, unless `giveUp`.
 */
export async function undoTurns(
  store: Store,
  turns: TurnRecord[],
  decide: Decide,
  giveUp = false,
): Promise<UndoReport> {
  const what = { turns, changes: netChanges(turns), refs: netRefs(turns) };
  const save = (record: NonNullable<Outcome['reverse']>): void =>
    saveUndo(store, { ...record, turns });
  const outcome = await apply(store, what, decide, giveUp, save);
  if (!outcome) return NOTHING;
  const { report, rest } = outcome;
  for (const [place, turn] of turns.entries()) {
    const { id, session, prompt } = turn;
    const changes = place === 0 ? rest : [];
    // Index -1 keeps a later rewind from taking it for one of its own turns.
    store.saveTurn({ id, session, prompt, index: -1, uncovered: [], changes });
    leaveNotice(store, session, 'undo', [
      ...report.restored,
      ...report.removed,
    ]);
  }
  const all = (pick: (turn: TurnRecord) => string[] | undefined): string[] =>
    turns.flatMap((turn) => pick(turn) ?? []);
  const uncovered = [...report.uncovered, ...all((turn) => turn.uncovered)];
  const incomplete = turns.some((turn) => turn.incomplete);
  return {
    ...report,
    ok: report.ok && uncovered.length === 0 && !incomplete,
    uncovered,
    stays: [...new Set([...report.stays, ...all((turn) => turn.stays)])],
    incomplete,
  };
}

/** Takes back the newest undo, of one session's turns or of any. */
export async function redo(
  store: Store,
  decide: Decide,
  { session, giveUp = false }: { session?: string; giveUp?: boolean } = {},
): Promise<UndoReport> {
  const record = undoRecords(store).find(
    ({ turns }) => !session || turns.some((turn) => turn.session === session),
  );
  const outcome = record && (await apply(store, record, decide, giveUp));
  if (!outcome) return NOTHING;
  const { report, rest } = outcome;
  for (const turn of record.turns) {
    // The conversation stays as it is, so a rewind must not count on the turn.
    store.saveTurn({ ...turn, index: -1 });
    leaveNotice(store, turn.session, 'redo', [
      ...report.restored,
      ...report.removed,
    ]);
  }
  if (rest.length > 0) saveUndo(store, { ...record, changes: rest, refs: [] });
  else removeStored(undoFile(store, record.id));
  return { ...report, ok: report.ok && report.uncovered.length === 0 };
}

/** Newest first, each read when it is reached. */
export function* undoRecords(store: Store): Generator<UndoRecord> {
  const names = listStored(join(store.dir, UNDOS)).sort().reverse();
  for (const name of names.filter((one) => one.endsWith('.json'))) {
    const record = tryReadRecord<UndoRecord>(join(store.dir, UNDOS, name));
    if (record) yield record;
  }
}

export function undoFile(store: Store, id: string): string {
  return join(store.dir, UNDOS, `${id}.json`);
}

export function saveUndo(store: Store, record: UndoRecord): void {
  writeBlob(undoFile(store, record.id), JSON.stringify(record), { sync: true });
}

/** `saveReverse` is called before anything changes, and again afterwards. */
async function apply(
  store: Store,
  what: Undoable,
  decide: Decide,
  giveUp: boolean,
  saveReverse?: (record: NonNullable<Outcome['reverse']>) => void,
): Promise<Outcome | undefined> {
  if (what.turns.length === 0) return undefined;
  const shown = await planUndo(store, what.changes, () => false);
  const decision = await decide(shown, what);
  if (decision === 'cancel') return undefined;

  makeFolder(join(store.dir, UNDOS));
  using _ = await lockOn(join(store.dir, UNDOS)).wait();
  // Planned again, since an answer can take a while.
  const approved = new Set(decision === 'overwrite' ? shown.conflicts : []);
  const plan = await planUndo(store, what.changes, (path) =>
    approved.has(path),
  );
  const { steps } = plan;
  const id = Bun.randomUUIDv7();
  const folder = `${BACKUPS}/${id}`;
  const changes = steps.length > 0 ? await backUp(store, steps, folder) : [];
  saveReverse?.({ id, changes, refs: [] });
  const failed = await restore(store, steps);
  const failedPaths = new Set(failed.map(({ path }) => path));
  const done = steps.filter(({ path }) => !failedPaths.has(path));
  const git = await restoreRefs(store, what.refs, (tree) =>
    done.some(({ path }) => path === childPath(tree, '.git/index')),
  );
  if (git.reverse.length > 0) saveReverse?.({ id, changes, refs: git.reverse });

  const abandoned = giveUp
    ? steps.filter(({ path }) => failedPaths.has(path))
    : [];
  await keepUnrestored(store, abandoned, folder);
  const left = new Set([
    ...(giveUp ? [] : failedPaths),
    ...(decision === 'keep' ? [] : plan.conflicts),
  ]);
  const listed = (isRemoval: boolean): string[] =>
    done
      .filter(
        ({ before, quiet }) =>
          !quiet && (before.kind === 'absent') === isRemoval,
      )
      .map(({ path }) => path);
  const removals = Object.groupBy(listed(true), (path) =>
    isThere(store, path) ? 'stays' : 'gone',
  );
  return {
    rest: what.changes.filter(({ path }) => left.has(path)),
    report: {
      ok: left.size + failed.length + plan.spared.length === 0 && git.ok,
      turns: what.turns.map(({ prompt }) => prompt),
      restored: listed(false),
      removed: removals.gone ?? [],
      kept: plan.conflicts,
      spared: plan.spared,
      stays: (removals.stays ?? []).map((path) => `${path}/`),
      failed,
      gaveUp: abandoned.length > 0,
      uncovered: plan.lost,
      incomplete: false,
      git: git.notes,
      backup: steps.length > 0 ? shownPath(store.copies.pathOf(folder)) : null,
    },
  };
}

function isThere({ root }: Store, path: string): boolean {
  try {
    const isFolder = statOf(resolve(root, path))?.isDirectory() === true;
    return isFolder && isListed(root, path);
  } catch {
    // A file is back where one of its parents was.
    return false;
  }
}

/** From before the oldest turn to after the newest, sorted by path. */
export function netChanges(turns: TurnRecord[]): FileChange[] {
  const net = new Map<string, FileChange>();
  for (const change of turns.toReversed().flatMap(({ changes }) => changes)) {
    const earlier = net.get(change.path);
    // An edit between two turns is the user's too, and must be asked about.
    const after: State =
      !earlier || isSame(earlier.after, change.before)
        ? change.after
        : { kind: 'unknown' };
    net.set(change.path, { ...(earlier ?? change), after });
  }
  return sortedByPath([...net.values()]);
}

function netRefs(turns: TurnRecord[]): RefChange[] {
  const net = new Map<string, RefChange>();
  for (const change of turns.toReversed().flatMap(({ refs }) => refs ?? [])) {
    const key = `${change.repository}\0${change.name}`;
    const { before, forward } = net.get(key) ?? change;
    net.set(key, { ...change, before, forward: forward && change.forward });
  }
  return [...net.values()];
}
