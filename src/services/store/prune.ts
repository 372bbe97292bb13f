import { join } from 'node:path';
import { textOf } from '../../protocol/message.ts';
import {
  fileOf,
  listStored,
  readBlob,
  removeStored,
  writeBlob,
} from '../storage/blobs.ts';
import { removeTempsBeside } from '../storage/disk.ts';
import { lockOn } from '../storage/journal.ts';
import { dataPath, projectPath } from '../storage/layout.ts';
import { tryReadRecord } from '../storage/records.ts';
import {
  filesOf,
  listSessions,
  type SessionInfo,
  snapshotPath,
} from './catalog.ts';
import { parseLog } from './format.ts';

export function isOpen({ path }: SessionInfo): boolean {
  return lockOn(path).isHeld();
}

export function sessionsIn(projectDir: string): SessionInfo[] {
  return listSessions(projectPath(projectDir, 'sessions'));
}

/** Deletes sessions, with their output, their model state and their lines of input history. */
export function removeSessions(
  projectDir: string,
  sessions: SessionInfo[],
): void {
  if (sessions.length === 0) return;
  const file = projectPath(projectDir, 'inputHistory');
  const history = tryReadRecord<{ entries?: string[] }>(file);
  const prompts = new Set(history ? sessions.flatMap(promptsOf) : []);
  for (const { id, path } of sessions) {
    removeStored(projectPath(projectDir, 'output', id));
    removeStored(projectPath(projectDir, 'modelState', id));
    for (const one of filesOf(path)) removeStored(one);
  }
  // A kill may have left half a snapshot.
  removeTempsBeside(sessions.map(({ path }) => fileOf(snapshotPath(path))));
  const entries = history?.entries?.filter((one) => !prompts.has(one.trim()));
  if (!entries || sessionsIn(projectDir).length === 0) removeStored(file);
  else writeBlob(file, JSON.stringify({ ...history, entries }));
}

function promptsOf({ id, path }: SessionInfo): string[] {
  try {
    return parseLog(id, readBlob(path)?.toString() ?? '')
      .messages.filter(({ role }) => role === 'user')
      .map((message) => textOf(message).trim());
  } catch {
    // A newer minicode wrote it.
    return [];
  }
}

export function allProjects(dataDir: string): string[] {
  const all = dataPath(dataDir, 'projects');
  return listStored(all)
    .filter((name) => !name.includes('.'))
    .map((name) => join(all, name));
}
