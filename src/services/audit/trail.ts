/**
 * `services/audit/` keeps the record of what was done, and who allowed it.
 *
 * This file appends to it: a line of JSON for each event, in a file for each
 * month. Each line holds the hash of the one before, so verify.ts finds an edit
 * or a gap. command.ts takes contents and secrets out of a command.
 */

import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Folders } from '../../platform/folders.ts';
import type { Lock } from '../../platform/lock.ts';
import { requireDataFolder } from '../../platform/stored-folder.ts';
import { userName } from '../../platform/user.ts';
import { parseJson } from '../../protocol/json.ts';
import {
  appendBlob,
  blobInfo,
  isStored,
  listStored,
  makeFolder,
  readBlobEnd,
} from '../storage/blobs.ts';
import { lockOn } from '../storage/journal.ts';
import { dataPath } from '../storage/layout.ts';

export const VERSION = 1;
/** These keep a line short enough to be found at the end of its file. */
const MAX_NAMES = 100;
const MAX_TEXT_CHARS = 300;
const TAIL_BYTES = [2048, 512 * 1024];

export interface AuditEvent {
  event: 'call' | 'change' | 'undo' | 'redo' | 'server';
  session?: string;
  /** The working folder. */
  project?: string;
  /** The sub-agent or team member, if it was one. */
  agent?: string;
  tool?: string;
  /** What a call was to touch, such as `write /a/b` or `run npm test`. */
  accesses?: string[];
  decision?: 'allowed' | 'refused';
  source?: string;
  sandboxed?: boolean;
  files?: string[];
  ok?: boolean;
  server?: string;
  model?: string;
}

export interface AuditEntry extends AuditEvent {
  version: number;
  /** Counts from 1. */
  number: number;
  time: string;
  user: string;
  machine: string;
  previous: string;
  hash: string;
}

export function hashOf({ hash: _, ...entry }: Partial<AuditEntry>): string {
  return Bun.SHA256.hash(JSON.stringify(entry), 'hex');
}

/** Oldest first. */
export function auditFiles(dataDir: string): string[] {
  const folder = dataPath(dataDir, 'audit');
  return listStored(folder)
    .filter((name) => name.endsWith('.ndjson'))
    .sort()
    .map((name) => join(folder, name));
}

/** Where the trail ends. While its file has this size, nobody has added to it. */
interface End {
  file: string;
  size?: number;
  last?: Pick<AuditEntry, 'number' | 'hash'>;
  isTorn?: boolean;
}

export class AuditTrail {
  private writer?: { lock: Lock; user: string; machine: string };
  private end?: End;

  constructor(private readonly folders: Folders) {}

  /** A run that keeps nothing has no trail. */
  async record(event: AuditEvent): Promise<void> {
    const { dataDir, writable } = this.folders;
    if (!writable) return;
    const folder = dataPath(dataDir, 'audit');
    if (!this.end || !isStored(folder)) {
      requireDataFolder(this.folders);
      makeFolder(folder);
    }
    this.writer ??= {
      lock: lockOn(join(folder, 'trail')),
      user: userName(),
      machine: hostname(),
    };
    const { lock, user, machine } = this.writer;
    using _ = await lock.wait();
    const time = new Date().toISOString();
    const { file, last, isTorn } = this.findEnd(
      join(folder, `${time.slice(0, 7)}.ndjson`),
    );
    const entry = {
      version: VERSION,
      number: (last?.number ?? 0) + 1,
      time,
      user,
      machine,
      ...JSON.parse(JSON.stringify(event, shorten)),
      previous: last?.hash ?? '',
    };
    const hash = hashOf(entry);
    appendBlob(
      file,
      `${isTorn ? '\n' : ''}${JSON.stringify({ ...entry, hash })}\n`,
    );
    this.end = {
      file,
      size: blobInfo(file)?.size,
      last: { number: entry.number, hash },
    };
  }

  private findEnd(month: string): End {
    const { end } = this;
    if (end?.file === month && blobInfo(month)?.size === end.size) return end;
    const files = auditFiles(this.folders.dataDir);
    // A computer whose clock is behind must not write into an earlier file.
    return { file: [...files, month].sort().at(-1) ?? month, ...endOf(files) };
  }
}

function endOf(files: string[]): { last?: AuditEntry; isTorn?: boolean } {
  let isTorn: boolean | undefined;
  for (const file of files.toReversed()) {
    for (const bytes of TAIL_BYTES) {
      const lines = readBlobEnd(file, bytes).toString().split('\n');
      isTorn ??= lines.at(-1) !== '';
      for (const line of lines.reverse()) {
        const last = parseJson(line) as AuditEntry | undefined;
        if (last?.hash) return { last, isTorn };
      }
    }
  }
  return { isTorn };
}

function shorten(_key: string, value: unknown): unknown {
  if (typeof value === 'string' && value.length > MAX_TEXT_CHARS)
    return `${value.slice(0, MAX_TEXT_CHARS)}…`;
  if (!Array.isArray(value) || value.length <= MAX_NAMES) return value;
  return [...value.slice(0, MAX_NAMES), `and ${value.length - MAX_NAMES} more`];
}
