import { basename } from 'node:path';
import { parseJson } from '../../protocol/json.ts';
import { readPieces } from '../storage/blobs.ts';
import { type AuditEntry, auditFiles, hashOf, VERSION } from './trail.ts';

/** The entries, oldest first. Each edit, gap and damaged line is added to `problems`. */
export function* readTrail(
  dataDir: string,
  problems: string[],
): Generator<AuditEntry> {
  let last: AuditEntry | undefined;
  for (const file of auditFiles(dataDir)) {
    let number = 0;
    for (const line of linesOf(file)) {
      number++;
      if (!line.trim()) continue;
      const entry = parseJson(line.trim()) as AuditEntry | undefined;
      const problem = problemWith(entry, last);
      if (problem)
        problems.push(`${basename(file)}, line ${number}: ${problem}.`);
      if (typeof entry?.hash !== 'string') continue;
      last = entry;
      yield entry;
    }
  }
}

function* linesOf(file: string): Generator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for (const piece of readPieces(file)) {
    const lines = (rest + decoder.decode(piece, { stream: true })).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
  yield rest;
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
