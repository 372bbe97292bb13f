import type { KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../../platform/errors.ts';
import {
  extensionOf,
  isTeamPath,
  KEPT,
  MANIFEST,
  PUBLIC_KEY,
  SIGNATURE,
} from './layout.ts';
import {
  contentPath,
  type Hashes,
  type Manifest,
  parseManifest,
  parseRecord,
  releasedFiles,
} from './manifest.ts';
import { isSignedBy, readPublicKey } from './signing.ts';

const earlierSchema = z.array(
  z.object({
    text: z.string(),
    signature: z.string(),
    paths: z.array(contentPath),
  }),
);

/**
 * An update cannot sign. So the team's files that it keeps in a signed folder
 * are covered by the earlier signed manifest that they came with.
 */
export type EarlierManifest = z.infer<typeof earlierSchema>[number];

/** What a folder says of itself. */
export interface Records {
  manifest: Manifest;
  text: string;
  signature?: string;
  key?: KeyObject;
  earlierManifests: EarlierManifest[];
  /** The manifest's files, as the earlier ones amend them. */
  expected: Hashes;
}

export async function readRecords(folder: string): Promise<Records> {
  const read = async (name: string): Promise<string | undefined> =>
    existsSync(join(folder, name))
      ? readFile(join(folder, name), 'utf8')
      : undefined;
  const text = await read(MANIFEST);
  if (text === undefined)
    throw new UsageError(
      `${folder} is not a green folder: it has no ${MANIFEST}.`,
    );
  const manifest = parseManifest(text, join(folder, MANIFEST));
  const earlierManifests = parseRecord(
    (await read(KEPT)) ?? '[]',
    join(folder, KEPT),
    earlierSchema,
  );
  const keyPath = join(folder, PUBLIC_KEY);
  const key = existsSync(keyPath) ? await readPublicKey(keyPath) : undefined;
  return {
    manifest,
    text,
    signature: await read(SIGNATURE),
    key,
    earlierManifests,
    expected: amend(manifest.files, earlierManifests),
  };
}

function amend(files: Hashes, earlierManifests: EarlierManifest[]): Hashes {
  const expected = { ...files };
  for (const { text, paths } of earlierManifests) {
    const earlier = parseManifest(text, KEPT);
    for (const path of paths.filter((one) => isTeamChoice(earlier, one))) {
      const hash = earlier.files[path];
      if (hash) expected[path] = hash;
      else delete expected[path];
    }
  }
  return expected;
}

/** Whether a team, and not the release, gave `path` its content or removed it. */
export function isTeamChoice(manifest: Manifest, path: string): boolean {
  const released = releasedFiles(manifest);
  return (
    isTeamPath(path) &&
    (manifest.files[path] !== released[path] ||
      wasDropped(path, released, manifest.files))
  );
}

/** Whether `path` belongs to a skill or plugin of `before` that is wholly gone. */
export function wasDropped(
  path: string,
  before: Hashes,
  after: Hashes,
): boolean {
  const extension = extensionOf(path);
  const holds = (files: Hashes): boolean =>
    Object.keys(files).some((one) => extensionOf(one) === extension);
  return (
    extension !== undefined && !after[path] && holds(before) && !holds(after)
  );
}

/** What is wrong with the signature, if there is one or `signer` is required. */
export function signatureProblem(
  { text, signature, key, earlierManifests }: Records,
  signer?: KeyObject,
): string | undefined {
  if (signature === undefined && !key)
    return signer && 'the folder is not signed';
  if (signature === undefined) return `${SIGNATURE} is missing`;
  if (!key) return `${PUBLIC_KEY} is missing`;
  if (signer && !signer.equals(key))
    return 'the folder is signed with another key';
  const valid = [{ text, signature }, ...earlierManifests].every((one) =>
    isSignedBy(one.text, one.signature, key),
  );
  return valid ? undefined : 'the signature does not match the manifest';
}
