import { join } from 'node:path';
import { leaveNotice } from './notices.ts';
import type { UndoReport } from './report.ts';
import { keepReplaced, keepUnrestored, restore } from './restore.ts';
import { settle } from './settle.ts';
import { type FileChange, isSame, type State, stateNow } from './state.ts';
import type { Store, TurnRecord } from './store.ts';

/** What to do with files changed since. `later` leaves them on record. */
export type Decision = 'overwrite' | 'keep' | 'later';
export type Decide = (paths: string[]) => Promise<Decision>;

/** The project's newest turn that changed something; none or one. */
export function lastTurn(store: Store): TurnRecord[] {
  for (const record of store.turns()) {
    const turn = settle(store, record);
    if (turn.changes.length + turn.uncovered.length > 0) return [turn];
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
  const changes = netChanges(turns);
  const conflicts = (): string[] =>
    changes
      .filter((change) => isConflict(store, change))
      .map(({ path }) => path);
  const asked = new Set(conflicts());
  const decision = asked.size > 0 ? await decide([...asked]) : 'later';
  // Looked at again, since an answer can take a while.
  const kept = new Set(
    conflicts().filter((path) => decision !== 'overwrite' || !asked.has(path)),
  );
  const chosen = changes.filter(({ path }) => !kept.has(path));
  const backup =
    chosen.length > 0 ? join(store.dir, 'replaced', Bun.randomUUIDv7()) : null;
  if (backup) keepReplaced(store, chosen, backup);
  const failed = restore(store, chosen);

  const left = new Set([
    ...failed.map(({ path }) => path),
    ...(decision === 'keep' ? [] : kept),
  ]);
  const done = chosen.filter(({ path }) => !left.has(path));
  const abandoned = giveUp ? chosen.filter(({ path }) => left.has(path)) : [];
  if (backup) keepUnrestored(store, abandoned, backup);
  const dropped = new Set(abandoned);
  const rest = changes.filter((one) => left.has(one.path) && !dropped.has(one));
  for (const [place, turn] of turns.entries()) {
    // Index -1 keeps a later rewind from taking it for one of its own turns.
    store.saveTurn({
      ...turn,
      index: -1,
      uncovered: [],
      changes: place === 0 ? rest : [],
    });
    leaveNotice(
      store,
      turn.session,
      done.map(({ path }) => path),
    );
  }
  return {
    ok: left.size === 0,
    turns: turns.map(({ prompt }) => prompt),
    restored: done
      .filter(({ before }) => before.kind !== 'absent')
      .map(({ path }) => path),
    removed: done
      .filter(
        ({ path, before }) =>
          before.kind === 'absent' &&
          isSame(before, stateNow(store.root, path)),
      )
      .map(({ path }) => path),
    kept: [...kept],
    failed,
    gaveUp: abandoned.length > 0,
    uncovered: turns.flatMap(({ uncovered }) => uncovered),
    backup,
  };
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
  return [...net.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function isConflict(
  store: Store,
  { path, before, after }: FileChange,
): boolean {
  const now = stateNow(store.root, path);
  return !isSame(now, after) && !isSame(now, before);
}
