import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { realPath } from '../../platform/paths.ts';
import { unpack } from './archive.ts';
import { copyInto, createFile, hashFile, listContents } from './files.ts';
import { UpdateJournal } from './journal.ts';
import {
  isTeamPath,
  KEPT,
  MANIFEST,
  PUBLIC_KEY,
  RECORDS,
  SIGNATURE,
} from './layout.ts';
import {
  describePack,
  formatManifest,
  type Hashes,
  type Manifest,
  releasedFiles,
} from './manifest.ts';
import { type Merge, merge } from './merge.ts';
import {
  type EarlierManifest,
  type Records,
  readRecords,
  signatureProblem,
} from './records.ts';
import { findings, verifyFolder } from './verify.ts';

type Say = (line: string) => void;

export async function update(
  folder: string,
  from: string,
  say: Say,
  { force = false } = {},
): Promise<void> {
  if (realPath(resolve(from)) === realPath(folder))
    throw new UsageError('That is this folder. Name the newer one.');
  const journal = new UpdateJournal(folder);
  if (await journal.begin()) say('Finished an interrupted update.');
  try {
    if (!existsSync(from))
      throw new UsageError(`There is no folder or archive ${from}.`);
    const source = statSync(from).isDirectory()
      ? from
      : await unpack(from, journal.unpacked);
    await updateFrom(folder, source, journal, say, force);
  } finally {
    journal.end();
  }
}

async function updateFrom(
  folder: string,
  sourceDir: string,
  journal: UpdateJournal,
  say: Say,
  force: boolean,
): Promise<void> {
  const [installed, source] = [
    await readRecords(folder),
    await readRecords(sourceDir),
  ];
  await checkSource(installed, source, sourceDir);
  const objection = force ? undefined : packObjection(installed, source);
  if (objection)
    throw new Error(
      `Nothing was updated: ${objection}. --force takes it all the same.`,
    );
  const contents = await listContents(folder);
  const present: Hashes = {};
  for (const [path, plain] of contents)
    if (plain) present[path] = await hashFile(join(folder, path));
  const merged = merge(installed, present, source);

  const fresh = Object.keys(merged.files).filter(
    (path) => merged.files[path] !== present[path],
  );
  for (const path of fresh) {
    if (
      (await copyInto(journal.staged, path, join(sourceDir, path))) !==
      merged.files[path]
    )
      throw new Error(
        `Nothing was updated: ${path} changed while it was being copied.`,
      );
  }
  const strangers = [...contents.keys()].filter(
    (path) => !installed.expected[path] && !merged.files[path],
  );
  const signed =
    installed.key ||
    canAdoptSignature(installed, source, [...merged.kept, ...strangers]);
  const records = signed
    ? signedRecords(installed, source, merged, present)
    : unsignedRecords(installed, source, merged);
  for (const [name, text] of Object.entries(records))
    await createFile(join(journal.staged, name), text);
  const obsolete = Object.keys(installed.expected).filter(
    (path) => present[path] && !merged.files[path],
  );
  await journal.commit({
    remove: [...obsolete, ...RECORDS.filter((name) => !(name in records))],
    place: [...fresh, ...Object.keys(records)],
  });

  say(
    `Updated from ${installed.manifest.version} to ${source.manifest.version}: ${fresh.length} written, ${obsolete.length} removed.`,
  );
  if (source.manifest.pack) say(`  now ${describePack(source.manifest.pack)}`);
  if (existsSync(join(folder, 'data'))) say('  kept: data/');
  for (const path of [...merged.kept, ...strangers])
    say(`  ${contents.has(path) ? 'kept' : 'still deleted'}: ${path}`);
  if (source.key && !signed)
    say(
      "The folder stays unsigned: the source's signature does not cover what was kept.",
    );
  if (
    installed.key &&
    [...merged.kept, ...strangers].some(
      (path) => !isTeamPath(path) || present[path] !== installed.expected[path],
    )
  )
    say(
      'The signer has not signed all that was kept, so "minicode verify" will still fail.',
    );
}

async function checkSource(
  installed: Records,
  source: Records,
  sourceDir: string,
): Promise<void> {
  const refuse = (...lines: string[]): never => {
    throw new Error(`Nothing was updated: ${lines.join('\n  ')}`);
  };
  const own = signatureProblem(installed);
  if (own) refuse(`in the installed folder, ${own}.`);
  const [old, next] = [installed.manifest, source.manifest];
  if (
    !old.targets.every((target) => next.targets.includes(target)) ||
    isStick(old) !== isStick(next)
  )
    refuse(
      `the source is for ${next.targets.join(', ')}, and this folder for ${old.targets.join(', ')}.`,
    );
  const verdict = await verifyFolder(sourceDir, source, installed.key);
  if (!verdict.ok)
    refuse('the source fails verification.', ...findings(verdict));
  if (installed.key && old.shared !== next.shared)
    refuse(
      `pack the source ${old.shared ? 'with' : 'without'} --shared, as this folder was, or users would lose sight of their data.`,
    );
}

/** An older pack would bring back a policy that the team has since tightened. */
function packObjection(
  installed: Records,
  source: Records,
): string | undefined {
  const [old, next] = [installed.manifest.pack, source.manifest.pack];
  // An unsigned folder keeps its name through a plain release. A signed one would lose it.
  if (!old || (!next && !installed.key)) return undefined;
  if (next?.name === old.name && next.revision >= old.revision)
    return undefined;
  return `this folder is ${describePack(old)}, and the source ${next ? `is ${describePack(next)}` : 'has no name'}`;
}

function isStick({ files }: Manifest): boolean {
  return Object.keys(files).some((path) => path.startsWith('bin/'));
}

function canAdoptSignature(
  installed: Records,
  source: Records,
  own: string[],
): boolean {
  return (
    source.key !== undefined &&
    own.length === 0 &&
    installed.manifest.shared === source.manifest.shared &&
    !(installed.manifest.pack && !source.manifest.pack)
  );
}

function unsignedRecords(
  installed: Records,
  source: Records,
  { files, kept }: Merge,
): Record<string, string> {
  // Files that were only ever added by hand stay free to change.
  const loose = new Set(
    kept.filter((path) => !installed.expected[path] && !source.expected[path]),
  );
  return {
    [MANIFEST]: formatManifest({
      ...source.manifest,
      shared: installed.manifest.shared,
      pack: source.manifest.pack ?? installed.manifest.pack,
      files: Object.fromEntries(
        Object.entries(files).filter(([path]) => !loose.has(path)),
      ),
      released: releasedFiles(source.manifest),
    }),
  };
}

function signedRecords(
  installed: Records,
  source: Records,
  { kept }: Merge,
  present: Hashes,
): Record<string, string> {
  const signedBefore = new Set(
    kept.filter((path) => present[path] === installed.expected[path]),
  );
  const earlier: EarlierManifest[] = [
    {
      text: installed.text,
      signature: installed.signature ?? '',
      paths: [...signedBefore],
    },
    ...installed.earlierManifests,
  ];
  // Of the earlier manifests that name a path, the last is the one in force.
  const carried = earlier
    .reverse()
    .map((manifest) => ({
      ...manifest,
      paths: manifest.paths.filter((path) => signedBefore.delete(path)),
    }))
    .filter(({ paths }) => paths.length > 0);
  const earlierManifests = [...source.earlierManifests, ...carried];
  return {
    [PUBLIC_KEY]: String(source.key?.export({ type: 'spki', format: 'pem' })),
    [SIGNATURE]: source.signature ?? '',
    ...(earlierManifests.length > 0 && {
      [KEPT]: JSON.stringify(earlierManifests),
    }),
    [MANIFEST]: source.text,
  };
}
