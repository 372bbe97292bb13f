/**
 * A signed green folder starts only with the settings that its signer packed.
 * This runs at every start, so it reads just those few files, and does without
 * the schemas and `node:crypto` that `services/bundle/` checks all others with.
 */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { listFolder } from '../../platform/find-file.ts';

export const MANIFEST = 'manifest.json';
export const SIGNATURE = 'manifest.sig';
export const PUBLIC_KEY = 'signer.pub';
/** The earlier signed manifests that list the files which an update has kept. */
export const KEPT = 'manifest.kept.json';
/** What steers minicode for the whole team. */
export const TEAM_SETTINGS = [
  'policy.json',
  'config.json',
  'escrow.pub',
  'AGENT.md',
];

interface Signed {
  text: string;
  signature: string;
  paths?: string[];
}

/** Throws if the folder is signed, and one of its settings is not as it was signed. */
export async function requireSignedSettings(folder: string): Promise<void> {
  if (![SIGNATURE, PUBLIC_KEY].some((name) => existsSync(join(folder, name))))
    return;
  const problem = await findProblem(folder).catch(
    () => 'its manifest or its signature is missing or damaged',
  );
  if (problem)
    throw new UsageError(
      `${folder} is signed, but ${problem}. Put back what was packed, or get a new copy from its signer. "minicode verify" lists all changes.`,
    );
}

async function findProblem(folder: string): Promise<string | undefined> {
  const read = (name: string): string =>
    readFileSync(join(folder, name), 'utf8');
  const key = await crypto.subtle.importKey(
    'spki',
    Buffer.from(read(PUBLIC_KEY).replace(/-----.*-----/g, ''), 'base64'),
    'Ed25519',
    false,
    ['verify'],
  );
  const names = listFolder(folder);
  const manifests: Signed[] = [
    { text: read(MANIFEST), signature: read(SIGNATURE) },
    ...(names.includes(KEPT) ? JSON.parse(read(KEPT)) : []),
  ];
  const expected = new Map<string, string>();
  for (const { text, signature, paths = TEAM_SETTINGS } of manifests) {
    const isValid = await crypto.subtle.verify(
      'Ed25519',
      key,
      Buffer.from(signature, 'base64'),
      Buffer.from(text),
    );
    if (!isValid) return 'the signature does not match the manifest';
    const { files } = JSON.parse(text);
    for (const path of TEAM_SETTINGS)
      if (paths.includes(path) && files[path]) expected.set(path, files[path]);
  }
  for (const path of TEAM_SETTINGS) {
    // These files are found in any letter case.
    const present = names.filter(
      (name) => name.toLowerCase() === path.toLowerCase(),
    );
    const hash = expected.get(path);
    if (hash && present.length === 0) return `${path} was removed`;
    for (const name of present) {
      if (!hash) return `${name} was added`;
      if (Bun.SHA256.hash(readFileSync(join(folder, name)), 'hex') !== hash)
        return `${name} was edited`;
    }
  }
  return undefined;
}
