import { join } from 'node:path';
import { listNewestFirst, readBlobStart, writeBlob } from '../storage/blobs.ts';
import { tryReadRecord } from '../storage/records.ts';
import { type Labels, parseHeader } from './format.ts';

const HEADER_BYTES = 2048;
const LOG = '.jsonl';
const LABELS = '.labels';
const LABELS_VERSION = 1;

export interface SessionInfo {
  id: string;
  title: string;
  name?: string;
  archived: boolean;
  /** Milliseconds since 1970. */
  updatedAt: number;
  bytes: number;
  path: string;
  /** The other folder of the repository that it was started in. */
  folder?: string;
}

export function logPath(dir: string, id: string): string {
  return join(dir, id + LOG);
}

/** The sessions in `dir`, newest first. */
export function listSessions(dir: string): SessionInfo[] {
  return eachSession(dir).toArray();
}

/** The same, one by one. Of each it reads only the first line, when it comes to it. */
export function eachSession(dir: string): IteratorObject<SessionInfo> {
  return listNewestFirst(dir)
    .filter(
      ({ name, size }) => name.endsWith(LOG) && name[0] !== '.' && size > 0,
    )
    .map(({ name, size, modified }) => {
      const path = join(dir, name);
      const labels = {
        ...parseHeader(readBlobStart(path, HEADER_BYTES).toString()),
        ...changedLabels(path),
      };
      return {
        id: name.slice(0, -LOG.length),
        title: labels.title || '(untitled)',
        name: labels.name,
        archived: labels.archived ?? false,
        updatedAt: modified,
        bytes: size,
        path,
      };
    });
}

/** Beside the log, since another process may be writing that. */
export function changeLabels(path: string, changes: Labels): void {
  const labels = {
    ...changedLabels(path),
    ...changes,
    version: LABELS_VERSION,
  };
  writeBlob(path + LABELS, JSON.stringify(labels));
}

export function snapshotPath(path: string): string {
  return `${path}.snapshot`;
}

/** The log and all that lies beside it. */
export function filesOf(path: string): string[] {
  return [snapshotPath(path), path, path + LABELS, `${path}.lock`];
}

function changedLabels(path: string): Labels | undefined {
  return tryReadRecord(path + LABELS);
}
