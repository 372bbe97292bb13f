import type { KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hashFile, listContents } from './files.ts';
import { UPDATE_WORK } from './layout.ts';
import type { PackIdentity } from './manifest.ts';
import { type Records, signatureProblem } from './records.ts';
import { fingerprint } from './signing.ts';

export interface Verification {
  ok: boolean;
  version: string;
  pack: PackIdentity | null;
  /** The fingerprint of the key, if its signature holds. */
  signer: string | null;
  files: number;
  changed: string[];
  missing: string[];
  added: string[];
  /** Faults of the folder as a whole. */
  problems: string[];
}

export async function verifyFolder(
  folder: string,
  records: Records,
  signer?: KeyObject,
): Promise<Verification> {
  const { expected, key } = records;
  const contents = await listContents(folder);
  const changed: string[] = [];
  const missing: string[] = [];
  for (const [path, hash] of Object.entries(expected)) {
    if (!contents.has(path)) missing.push(path);
    else if (
      !contents.get(path) ||
      (await hashFile(join(folder, path))) !== hash
    )
      changed.push(path);
  }
  const added = [...contents.keys()].filter(
    (path) => !Object.hasOwn(expected, path),
  );
  const badSignature = signatureProblem(records, signer);
  const problems = badSignature ? [badSignature] : [];
  if (key && added.length > 0)
    problems.push('files were added to a signed folder');
  if (existsSync(join(folder, UPDATE_WORK)))
    problems.push('an update is unfinished: run "minicode update" again');
  return {
    ok: changed.length + missing.length + problems.length === 0,
    version: records.manifest.version,
    pack: records.manifest.pack ?? null,
    signer: key && !badSignature ? fingerprint(key) : null,
    files: Object.keys(expected).length,
    changed,
    missing,
    added,
    problems,
  };
}

export function findings(verdict: Verification): string[] {
  const kinds = ['changed', 'missing', 'added'] as const;
  return [
    ...kinds.flatMap((kind) => verdict[kind].map((path) => `${kind}: ${path}`)),
    ...verdict.problems,
  ];
}
