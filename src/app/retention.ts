import { basename, join } from 'node:path';
import { forgetTurns, timeOf } from '../features/checkpoints/forget.ts';
import { Store } from '../features/checkpoints/store.ts';
import { undoRecords } from '../features/checkpoints/undo.ts';
import { UsageError } from '../platform/errors.ts';
import type { Host } from '../platform/host.ts';
import {
  blobInfo,
  isStored,
  listStored,
  removeStored,
} from '../services/storage/blobs.ts';
import { dataPath, projectPath } from '../services/storage/layout.ts';
import { tryReadRecord } from '../services/storage/records.ts';
import type { SessionInfo } from '../services/store/catalog.ts';
import {
  allProjects,
  isOpen,
  removeSessions,
  sessionsIn,
} from '../services/store/prune.ts';

export const DAY_MS = 86_400_000;

/** The closed sessions of a project that have been unused for that long. */
export function oldSessions(projectDir: string, ageMs: number): SessionInfo[] {
  const limit = Date.now() - ageMs;
  return sessionsIn(projectDir).filter(
    (one) => one.updatedAt < limit && !isOpen(one),
  );
}

/** Deletes old sessions, with all that their turns copied of the project. */
export async function pruneSessions(
  projectDir: string,
  ageMs: number,
  host: Host,
): Promise<SessionInfo[]> {
  const old = oldSessions(projectDir, ageMs);
  if (old.length === 0) return old;
  removeSessions(projectDir, old);
  const left = new Set(sessionsIn(projectDir).map(({ id }) => id));
  const limit = Date.now() - ageMs;
  await forgetTurns(
    checkpointsOf(projectDir, host),
    (turn) =>
      old.some(({ id }) => id === turn.session) ||
      (!left.has(turn.session) && timeOf(turn) < limit),
  );
  return old;
}

/** A policy's limit holds for every project, and for old turns of a session in use. */
export async function keepOnly(
  days: number,
  dataDir: string,
  host: Host,
): Promise<void> {
  const limit = Date.now() - days * DAY_MS;
  for (const projectDir of allProjects(dataDir)) {
    await pruneSessions(projectDir, days * DAY_MS, host);
    const store = checkpointsOf(projectDir, host);
    const turns = [
      ...store.turns(),
      ...undoRecords(store).flatMap((one) => one.turns),
    ];
    const isOld = (turn: { id: string }): boolean => timeOf(turn) < limit;
    if (turns.some(isOld)) await forgetTurns(store, isOld);
    const runs = projectPath(projectDir, 'workflowRuns');
    for (const file of listStored(runs).map((name) => join(runs, name)))
      if ((blobInfo(file)?.modified ?? limit) < limit) removeStored(file);
  }
}

/** Deletes all that is stored about a project. False if there was nothing. */
export function forgetProject(dataDir: string, projectDir: string): boolean {
  if (!isStored(projectDir)) return false;
  const sessions = sessionsIn(projectDir);
  const open = sessions.find(isOpen);
  if (open)
    throw new UsageError(
      `Session ${open.id} is open in another minicode. End it first.`,
    );
  for (const { id } of sessions)
    removeStored(dataPath(dataDir, 'botSessions', `${id}.json`));
  const all = dataPath(dataDir, 'projects');
  for (const name of listStored(all).filter((one) => one.endsWith('.moved')))
    if (tryReadRecord(join(all, name)) === basename(projectDir))
      removeStored(join(all, name));
  removeStored(projectDir);
  return true;
}

/** Only the stored copies are touched, so the project's own folder does not matter. */
function checkpointsOf(projectDir: string, host: Host): Store {
  return new Store({ root: projectDir, projectDir }, host);
}
