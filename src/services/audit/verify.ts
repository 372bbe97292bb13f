import { basename } from 'node:path';
import { parseJson } from '../../protocol/json.ts';
import { readBlob } from '../storage/blobs.ts';
import { type AuditEntry, auditFiles, hashOf, VERSION } from './trail.ts';

export interface Trail {
  entries: AuditEntry[];
  /** Each edit, gap and damaged line. */
  problems: string[];
}

export function readTrail(dataDir: string): Trail {
  const trail: Trail = { entries: [], problems: [] };
  for (const file of auditFiles(dataDir)) {
    const lines = readBlob(file)?.toString().split('\n') ?? [];
    for (const [at, line] of lines.entries()) {
      if (!line.trim()) continue;
      const entry = parseJson(line.trim()) as AuditEntry | undefined;
      const problem = problemWith(entry, trail.entries.at(-1));
      if (problem)
        trail.problems.push(`${basename(file)}, line ${at + 1}: ${problem}.`);
      if (typeof entry?.hash === 'string') trail.entries.push(entry);
    }
  }
  return trail;
}

function problemWith(
  entry: AuditEntry | undefined,
  before: AuditEntry | undefined,
): string | undefined {
  if (typeof entry?.hash !== 'string') return 'it is damaged';
  if (entry.hash !== hashOf(entry)) return 'it has been changed';
  if (entry.version !== VERSION) return 'a newer minicode wrote it';
  const expected = (before?.number ?? 0) + 1;
  if (entry.number !== expected)
    return `it is entry ${entry.number}, where ${expected} should be`;
  return entry.previous === (before?.hash ?? '')
    ? undefined
    : 'the entry before it has been replaced';
}
