import { Database } from 'bun:sqlite';
import { dirname } from 'node:path';
import { makeFolder } from './blobs.ts';

export function openStoredDatabase(path: string, readOnly: boolean): Database {
  if (readOnly) return new Database(path, { readonly: true });
  makeFolder(dirname(path));
  return new Database(path, { create: true });
}
