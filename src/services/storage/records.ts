import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import { isStored, makeFolder, readBlob, writeBlob } from './blobs.ts';
import { lockOn } from './journal.ts';

const VERSION = 1;

/** Reads a small JSON file that minicode wrote, if it exists. */
export function readRecord<T>(path: string): T | undefined {
  try {
    const text = readBlob(path)?.toString().trim();
    if (text === undefined) return undefined;
    const record = JSON.parse(text);
    if (record.version === VERSION) return record;
    throw new Error('a newer minicode wrote it');
  } catch (error) {
    throw new UsageError(
      `Cannot read ${path}: ${messageOf(error)}. Mend or remove it.`,
    );
  }
}

/** For what can be done without: a file that is absent or torn gives nothing. */
export function tryReadRecord<T>(path: string): T | undefined {
  // Reading a file that is not there throws, which is slow for a start.
  if (!isStored(path)) return undefined;
  try {
    return parseJson(readBlob(path)?.toString() ?? '') as T | undefined;
  } catch {
    return undefined;
  }
}

export function writeRecord(path: string, record: object): Promise<void> {
  return withLock(path, () => save(path, record));
}

/** Changes a record without losing what another process writes meanwhile. */
export function updateRecord<T extends object>(
  path: string,
  edit: (record: T | undefined) => T,
): Promise<void> {
  return withLock(path, () => save(path, edit(readRecord<T>(path))));
}

async function withLock(path: string, work: () => void): Promise<void> {
  makeFolder(dirname(path));
  using _ = await lockOn(path).wait();
  work();
}

function save(path: string, record: object): void {
  const text = JSON.stringify({ ...record, version: VERSION }, null, 2);
  writeBlob(path, `${text}\n`, { sync: true });
}
