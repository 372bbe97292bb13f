import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../platform/find-file.ts';
import { type Labels, parseHeader } from './format.ts';
import { readJson, readStart, replaceJson } from './small-files.ts';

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
}

export function logPath(dir: string, id: string): string {
  return join(dir, id + LOG);
}

/** The sessions in `dir`, newest first. Reads only the first line of each. */
export function listSessions(dir: string): SessionInfo[] {
  const files = new Set(listFolder(dir));
  return [...files]
    .filter((file) => file.endsWith(LOG) && !file.startsWith('.'))
    .flatMap((file) => {
      const path = join(dir, file);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats?.size) return [];
      const labels = {
        ...parseHeader(readStart(path, HEADER_BYTES).toString()),
        ...(files.has(file + LABELS) && changedLabels(path)),
      };
      return {
        id: file.slice(0, -LOG.length),
        title: labels.title || '(untitled)',
        name: labels.name,
        archived: labels.archived ?? false,
        updatedAt: stats.mtimeMs,
        bytes: stats.size,
        path,
      };
    })
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

/** Beside the log, since another process may be writing that. */
export function changeLabels(path: string, changes: Labels): void {
  replaceJson(path + LABELS, {
    ...changedLabels(path),
    ...changes,
    version: LABELS_VERSION,
  });
}

/** The log and all that lies beside it. */
export function filesOf(path: string): string[] {
  return [path, path + LABELS, `${path}.lock`];
}

function changedLabels(path: string): Labels | undefined {
  return readJson(path + LABELS);
}
