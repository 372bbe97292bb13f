/**
 * Lets a long session resume without parsing, or decrypting, its whole log.
 *
 * A snapshot is what loading the log's start gave, in slim form. It is used only
 * while the checksum of that start holds, so the log stays the one truth, and
 * damage to it is still found.
 */
import {
  isStored,
  readBlob,
  removeStored,
  writeBlob,
} from '../storage/blobs.ts';
import type { Journal, Position, Reading } from '../storage/journal.ts';
import { snapshotPath } from './catalog.ts';
import { continueLog, parseLog } from './format.ts';
import { SessionLog, type SlimLog } from './log.ts';

const VERSION = 1;
/** A snapshot is written each time that so many more messages have left the context. */
const EVERY = 200;

interface Snapshot extends SlimLog {
  version: number;
  covers: Position;
}

export function isSnapshotDue(slimmedBefore: number, slimmed: number): boolean {
  return Math.floor(slimmed / EVERY) > Math.floor(slimmedBefore / EVERY);
}

/** Opens the journal for writing, and gives its log in slim form. */
export function loadLog(id: string, journal: Journal): SessionLog {
  const snapshot = readSnapshot(journal);
  return logFrom(id, journal, snapshot, journal.load(snapshot?.covers));
}

/** From the journal, and not from memory, which still has the keys that were hidden. */
export function renewSnapshot(id: string, journal: Journal): void {
  try {
    const snapshot = readSnapshot(journal);
    logFrom(id, journal, snapshot, journal.read(snapshot?.covers));
  } catch {
    // The disk is away, which saving the log reports.
  }
}

/** It is in gzip form, whose checksum reveals damage. */
function readSnapshot({ path }: Journal): Snapshot | undefined {
  try {
    const file = snapshotPath(path);
    const bytes = isStored(file) && readBlob(file);
    if (!bytes) return undefined;
    const text = new TextDecoder().decode(
      Bun.gunzipSync(bytes as Buffer<ArrayBuffer>),
    );
    const snapshot: Snapshot = JSON.parse(text);
    return snapshot.version === VERSION ? snapshot : undefined;
  } catch {
    return undefined;
  }
}

function logFrom(
  id: string,
  journal: Journal,
  snapshot: Snapshot | undefined,
  reading: Reading,
): SessionLog {
  const { text, isRest } = reading;
  const resumed = new SessionLog(snapshot);
  const isUsed =
    isRest &&
    continueLog(resumed, text) &&
    (resumed.compaction?.start ?? 0) >= resumed.slimmed;
  const log = isUsed
    ? resumed
    : parseLog(id, isRest ? journal.read().text : text);
  const covered = log.slimmed;
  log.slim();
  const path = snapshotPath(journal.path);
  // What stands in for a lost message depends on the lines after it.
  const isSettled = !log.hasGaps && text.endsWith('\n');
  try {
    if (isSettled && isSnapshotDue(covered, log.slimmed))
      writeBlob(
        path,
        Bun.gzipSync(JSON.stringify(snapshotOf(log, reading.end())), {
          level: 1,
        }),
      );
    // It may hold words that have been taken out of the log.
    else if (!isUsed && isStored(path)) removeStored(path);
  } catch {
    // The log alone is enough.
  }
  return log;
}

function snapshotOf(log: SessionLog, covers: Position): Snapshot {
  const { messages, slimmed, problems } = log;
  const latest = new Map(
    log.marks.map((one) => ['key' in one.mark && one.mark.key, one]),
  );
  const marks = [...latest.values()];
  return { version: VERSION, covers, slimmed, problems, marks, messages };
}
