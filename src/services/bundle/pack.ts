/**
 * `services/bundle/` makes, checks and updates a green folder.
 *
 * This file packs one. It copies a release, adds the team's files (additions.ts,
 * bake-config.ts, team-files.ts and others), and lists every file's hash in a
 * manifest.ts, which signing.ts may sign. verify.ts checks a folder against it.
 *
 * update.ts unpacks a release (archive.ts), lets merge.ts decide each path, and
 * applies the result through journal.ts, so that a kill does no harm.
 */
import type { KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import type { Folders } from '../../platform/folders.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { runningTarget } from '../../platform/target.ts';
import {
  type Addition,
  extensions,
  filesOf,
  llama,
  model,
} from './additions.ts';
import { bakeConfig } from './bake-config.ts';
import { copyInto, createFile } from './files.ts';
import { knowledge } from './knowledge.ts';
import {
  isLitter,
  isPortablePath,
  MANIFEST,
  PUBLIC_KEY,
  SIGNATURE,
} from './layout.ts';
import { tryLlama } from './llama-trial.ts';
import {
  describePack,
  formatManifest,
  type Hashes,
  type PackIdentity,
} from './manifest.ts';
import { type Inherited, readOrigin } from './origin.ts';
import { servers } from './servers.ts';
import { publicPem, readPrivateKey, signText } from './signing.ts';
import * as team from './team-files.ts';

export interface PackOptions {
  config?: string;
  policy?: string;
  instructions?: string;
  escrow?: string;
  name?: string;
  revision?: string;
  addSkills?: string[];
  addPlugins?: string[];
  addServer?: string[];
  model?: string[];
  llama?: string;
  kb?: boolean;
  shared?: boolean;
  sign?: string;
  /** Given if keys are to be sealed. */
  askPassphrase?: () => Promise<string>;
  /** Makes more files by running the new folder. */
  computeStates?: (folder: string) => Promise<Addition[]>;
}

/** Makes a new green folder, and resolves to what its maker should know. */
export async function pack(
  folders: Folders,
  dir: string,
  options: PackOptions,
): Promise<string[]> {
  const destination = realPath(resolve(dir));
  checkDestination(destination, folders);
  const key =
    options.sign === undefined ? undefined : await readPrivateKey(options.sign);
  const origin = await readOrigin(folders);
  const notes = [...origin.notes];
  const identity = identityOf(options, origin.release.pack);
  origin.release.pack = identity;
  if (identity) notes.push(`This is ${describePack(identity)}.`);
  const additions = await gather(folders, origin, options, notes);
  if (options.kb) additions.push(knowledge(folders, notes));
  const files = additions.reduce(
    (all, addition) => [
      ...all.filter(({ path }) => !replaces(addition, path)),
      ...filesOf(addition, destination),
    ],
    origin.files,
  );
  checkFiles(files, folders, options.sign);
  if (origin.signed && !key)
    notes.push(
      'The new folder is not signed, though this one is. --sign KEY signs it.',
    );
  await leavingNothingOnFailure(destination, async () => {
    const hashes = await writeFiles(destination, files);
    await writeManifest(destination, hashes, origin, options.shared, key);
    if (options.llama !== undefined)
      notes.push(...(await tryLlama(destination, files)));
    const states = await options.computeStates?.(destination).catch((error) => {
      notes.push(
        `The model's first start will be slower, since it did not run here: ${messageOf(error)}`,
      );
      return [];
    });
    if (!states?.length) return;
    Object.assign(hashes, await writeFiles(destination, states));
    for (const name of [MANIFEST, PUBLIC_KEY, SIGNATURE])
      rmSync(join(destination, name), { force: true });
    await writeManifest(destination, hashes, origin, options.shared, key);
  });
  return notes;
}

function checkDestination(
  destination: string,
  { green, installDir }: Folders,
): void {
  if (green && isInside(realPath(installDir), destination))
    throw new UsageError(
      `Cannot pack ${installDir} into itself. Name a folder outside it.`,
    );
  if (
    existsSync(destination) &&
    (!statSync(destination).isDirectory() || occupants(destination).length > 0)
  )
    throw new UsageError(`${destination} exists, and is not an empty folder.`);
}

function occupants(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !isLitter(entry.name, { isFolder: entry.isDirectory() }))
    .map(({ name }) => name);
}

/** Everything that is added to the folder. */
async function gather(
  { green, installDir }: Folders,
  origin: Inherited,
  options: PackOptions,
  notes: string[],
): Promise<Addition[]> {
  const inherited = (name: string): string | undefined =>
    green ? findFile(installDir, name) : undefined;
  const policy = options.policy ?? inherited('policy.json');
  const config = options.config ?? inherited('config.json');
  const additions = [
    ...(policy === undefined ? [] : [await team.policy(policy)]),
    ...(options.instructions === undefined
      ? []
      : [await team.instructions(options.instructions)]),
    ...(options.escrow === undefined
      ? []
      : [await team.escrowKey(options.escrow)]),
    ...(options.addSkills ?? []).flatMap((folder) =>
      extensions('skills', folder),
    ),
    ...(options.addPlugins ?? []).flatMap((folder) =>
      extensions('plugins', folder),
    ),
    ...(options.addServer ?? []).flatMap((path) =>
      servers(path, runningTarget(), origin.release.targets),
    ),
    ...(await Promise.all((options.model ?? []).map(model))).flat(),
    ...(options.llama === undefined
      ? []
      : llama(options.llama, runningTarget(), origin.release.targets)),
  ];
  if (config === undefined) {
    if (options.askPassphrase)
      throw new UsageError(
        '--seal needs a config that holds a key. Name one with --config.',
      );
    return additions;
  }
  const baked = await bakeConfig(config, options.askPassphrase);
  notes.push(...baked.notes);
  // The config comes first, since it takes the old one's certificates away.
  return [...baked.additions.toReversed(), ...additions];
}

/** A repack follows on from the running folder, unless it gets another name. */
function identityOf(
  { name, revision }: PackOptions,
  earlier: PackIdentity | undefined,
): PackIdentity | undefined {
  if (
    name !== undefined &&
    !/^[^\p{C}\s]([^\p{C}]{0,62}[^\p{C}\s])?$/u.test(name)
  )
    throw new UsageError('--name takes 1 to 64 characters, on one line.');
  if (revision !== undefined && !/^[1-9]\d{0,14}$/.test(revision))
    throw new UsageError('--revision takes a whole number above 0.');
  const chosen = name ?? earlier?.name;
  if (chosen === undefined && revision === undefined) return undefined;
  if (chosen === undefined) throw new UsageError('--revision needs --name.');
  const next = earlier?.name === chosen ? earlier.revision + 1 : 1;
  return { name: chosen, revision: Number(revision ?? next) };
}

function replaces(addition: Addition, path: string): boolean {
  if (addition.path === 'config.json' && path.startsWith('certs/')) return true;
  return `${path}/`.toLowerCase().startsWith(`${addition.path}/`.toLowerCase());
}

function checkFiles(
  files: Addition[],
  { installDir }: Folders,
  signingKey?: string,
): void {
  const seen = new Set<string>();
  const keyPath = signingKey && realPath(resolve(signingKey));
  const data = realPath(join(installDir, 'data'));
  for (const file of files) {
    const folded = file.path.toLowerCase();
    if (!isPortablePath(file.path) || seen.has(folded))
      throw new UsageError(
        `Rename ${file.path}: Windows or a stick could not hold it.`,
      );
    seen.add(folded);
    if (!('source' in file)) continue;
    const source = realPath(file.source);
    if (source === keyPath)
      throw new UsageError(
        `The signing key would be packed as ${file.path}. Move it away first.`,
      );
    if (source !== file.source && isInside(data, source))
      throw new UsageError(
        `${file.path} links into data/, which is never packed.`,
      );
  }
}

async function writeFiles(folder: string, files: Addition[]): Promise<Hashes> {
  const hashes: Hashes = {};
  for (const file of files) {
    hashes[file.path] = await ('text' in file
      ? createFile(join(folder, file.path), file.text)
      : copyInto(folder, file.path, file.source));
  }
  return hashes;
}

async function writeManifest(
  folder: string,
  hashes: Hashes,
  origin: Inherited,
  shared?: boolean,
  key?: KeyObject,
): Promise<void> {
  const manifest = formatManifest({
    ...origin.release,
    shared: shared || undefined,
    files: hashes,
  });
  if (key) {
    await createFile(join(folder, PUBLIC_KEY), publicPem(key));
    await createFile(join(folder, SIGNATURE), signText(manifest, key));
  }
  await createFile(join(folder, MANIFEST), manifest);
}

/** Works in place, not by renaming: `folder` may be the top of a stick. */
async function leavingNothingOnFailure(
  folder: string,
  work: () => Promise<void>,
): Promise<void> {
  const made = mkdirSync(folder, { recursive: true });
  const undo = (): void => {
    for (const path of made
      ? [made]
      : occupants(folder).map((name) => join(folder, name)))
      rmSync(path, { recursive: true, force: true });
  };
  process.once('exit', undo);
  try {
    await work();
  } catch (error) {
    undo();
    throw error;
  } finally {
    process.off('exit', undo);
  }
}
