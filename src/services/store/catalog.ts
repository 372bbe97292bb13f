import { join } from 'node:path';
import {
  blobInfo,
  listStored,
  readBlobStart,
  writeBlob,
} from '../storage/blobs.ts';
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

/** The sessions in `dir`, newest first. Reads only the first line of each. */
export function listSessions(dir: string): SessionInfo[] {
  const files = new Set(listStored(dir));
  return [...files]
    .filter((file) => file.endsWith(LOG) && !file.startsWith('.'))
    .flatMap((file) => {
      const path = join(dir, file);
      const stats = blobInfo(path);
      if (!stats?.size) return [];
      const labels = {
        ...parseHeader(readBlobStart(path, HEADER_BYTES).toString()),
        ...(files.has(file + LABELS) && changedLabels(path)),
      };
      return {
        id: file.slice(0, -LOG.length),
        title: labels.title || '(untitled)',
        name: labels.name,
        archived: labels.archived ?? false,
        updatedAt: stats.modified,
        bytes: stats.size,
        path,
      };
    })
    .sort((a, b) => b.updatedAt - a.updatedAt);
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

/** The log and all that lies beside it. */
export function filesOf(path: string): string[] {
  return [path, path + LABELS, `${path}.lock`];
}

function changedLabels(path: string): Labels | undefined {
  return tryReadRecord(path + LABELS);
}
