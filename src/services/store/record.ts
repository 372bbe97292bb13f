import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { makeStoredFolder } from '../../platform/stored-folder.ts';

const VERSION = 1;

/** Reads a small JSON file that minicode wrote, if it exists. */
export function readRecord<T>(path: string): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const record = JSON.parse(readFileSync(path, 'utf8').trim());
    if (record.version === VERSION) return record;
    throw new Error('a newer minicode wrote it');
  } catch (error) {
    throw new UsageError(
      `Cannot read ${path}: ${messageOf(error)}. Mend or remove it.`,
    );
  }
}

export async function writeRecord(path: string, record: object): Promise<void> {
  const { writeFileSafely } = await import('../../platform/safe-write.ts');
  const text = JSON.stringify({ ...record, version: VERSION }, null, 2);
  makeStoredFolder(dirname(path));
  await writeFileSafely(path, `${text}\n`);
}
