import { existsSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { withSlashes } from '../../platform/paths.ts';
import { mainRootOf } from '../../platform/repository.ts';
import { isStored, listStored, writeBlob } from '../storage/blobs.ts';
import { dataPath, projectPath } from '../storage/layout.ts';
import { tryReadRecord } from '../storage/records.ts';
import { realDataDir } from '../storage/vaults.ts';
import { type Fingerprint, fingerprintOf, likeness } from './fingerprint.ts';

const VERSION = 1;
/** Leads from a path to the folder of the project that has moved there. */
const POINTER = '.moved';
const SAME_PLACE_SHARE = 0.5;
const MOVED_SHARE = 0.75;

interface Place {
  path: string;
  /** Stays the same when data folder and project are on one stick. */
  fromData: string;
  device?: number;
  /** Inode and time of creation, where the file system keeps them. */
  birth?: string;
}

interface ProjectIdentity extends Place, Fingerprint {
  /** Its repository's main folder, by which a removed worktree is still known. */
  repository?: Place;
}

/** A working folder, and where minicode stores what belongs to it. */
export interface StoredFolder {
  cwd: string;
  projectDir: string;
}

/**
 * The folder that holds what minicode stores about the project at `cwd`, even
 * if that was stored when the project was elsewhere. Writes nothing.
 */
export function projectFolder(stateDir: string, cwd: string): string {
  const all = dataPath(stateDir, 'projects');
  const own = join(all, keyOf(cwd));
  const here = placeOf(stateDir, cwd);
  const pointer = tryReadRecord<string>(own + POINTER);
  const usual = pointer ? join(all, basename(pointer)) : own;
  // The sessions of a folder that is gone can still be read.
  if (!existsSync(cwd)) return usual;
  const last = identityIn(usual);
  if (last && isSameFolder(last, here)) return usual;

  const now = { ...here, ...fingerprintOf(cwd) };
  if (last?.path === cwd && isStillThere(last, now)) return usual;
  return findMoved(stateDir, now) ?? unclaimed(own);
}

/** Notes in `folder`, which must exist, how to recognise the project later. */
export function rememberProject(
  stateDir: string,
  cwd: string,
  folder: string,
): void {
  if (!existsSync(cwd)) return;
  const own = dataPath(stateDir, 'projects', keyOf(cwd));
  const main = mainRootOf(cwd);
  const now = {
    version: VERSION,
    repository: main === undefined ? undefined : placeOf(stateDir, main),
    ...placeOf(stateDir, cwd),
    ...fingerprintOf(cwd),
  };
  if (JSON.stringify(identityIn(folder)) === JSON.stringify(now)) return;
  writeBlob(projectPath(folder, 'identity'), JSON.stringify(now));
  if (folder !== own || isStored(own + POINTER)) {
    writeBlob(own + POINTER, JSON.stringify(basename(folder)));
  }
}

/** The other subfolders and worktrees of `cwd`'s repository that minicode has worked in. */
export function relatedFolders(stateDir: string, cwd: string): StoredFolder[] {
  const main = mainRootOf(cwd);
  if (!main) return [];
  const here = placeOf(stateDir, main);
  const wasHere = ({ repository: was }: ProjectIdentity): boolean =>
    was !== undefined &&
    (isSameFolder(was, here) || (!was.birth && was.fromData === here.fromData));
  return knownProjects(stateDir).flatMap(({ folder, was }) => {
    const present = pathsOf(stateDir, was).find(
      (path) =>
        existsSync(path) &&
        mainRootOf(path) === main &&
        projectFolder(stateDir, path) === folder,
    );
    // The folder may be gone, or be a worktree whose link broke in a move.
    const isLeft = (): boolean =>
      wasHere(was) && projectFolder(stateDir, was.path) === folder;
    const path = present ?? (isLeft() && was.path);
    return path && path !== cwd ? { cwd: path, projectDir: folder } : [];
  });
}

function knownProjects(
  stateDir: string,
): { folder: string; was: ProjectIdentity }[] {
  const all = dataPath(stateDir, 'projects');
  return listStored(all).flatMap((name) => {
    const was = identityIn(join(all, name));
    return was ? { folder: join(all, name), was } : [];
  });
}

/** Where a project may be now: a stick can have another mount point. */
function pathsOf(stateDir: string, was: Place): string[] {
  return [was.path, join(realDataDir(stateDir), was.fromData)];
}

/** By the strongest evidence there is; a tie is no answer. */
function findMoved(stateDir: string, now: ProjectIdentity): string | undefined {
  const known = knownProjects(stateDir);
  const tests = [
    (was: ProjectIdentity) => isSameFolder(was, now),
    (was: ProjectIdentity) =>
      (was.fromData === now.fromData || was.path === now.path) &&
      isStillThere(was, now),
    (was: ProjectIdentity) =>
      hasSameContent(was, now) && hasLeft(stateDir, was),
  ];
  for (const test of tests) {
    const [found, rival] = known.filter(({ was }) => test(was));
    if (found && !rival) return found.folder;
  }
  return undefined;
}

function isSameFolder(was: Place, now: Place): boolean {
  return was.birth !== undefined && was.birth === now.birth;
}

/** Whether the folder in a project's place can be taken for that project. */
function isStillThere(was: ProjectIdentity, now: ProjectIdentity): boolean {
  if (was.git && was.git === now.git) return true;
  const { names, contents } = likeness(was, now);
  if (contents >= SAME_PLACE_SHARE) return true;
  if (was.git && now.git) return false;
  const remade =
    was.birth &&
    now.birth &&
    was.path === now.path &&
    was.device === now.device;
  if (isBlank(was)) return !remade || isBlank(now);
  return !remade && names >= SAME_PLACE_SHARE;
}

function hasSameContent(was: ProjectIdentity, now: ProjectIdentity): boolean {
  if (was.git || now.git) return was.git === now.git;
  return likeness(was, now).contents >= MOVED_SHARE;
}

/** While the original is in its place, a folder like it is only a copy. */
function hasLeft(stateDir: string, was: ProjectIdentity): boolean {
  return pathsOf(stateDir, was).every((path) => {
    if (!existsSync(path)) return true;
    const there = { ...placeOf(stateDir, path), ...fingerprintOf(path) };
    return !isSameFolder(was, there) && !isStillThere(was, there);
  });
}

function isBlank({ files }: Fingerprint): boolean {
  return Object.keys(files).length === 0;
}

function unclaimed(own: string): string {
  let folder = own;
  for (let n = 2; identityIn(folder); n++) folder = `${own}-${n}`;
  return folder;
}

function placeOf(stateDir: string, path: string): Place {
  const stats = statSync(path, { throwIfNoEntry: false });
  return {
    path,
    fromData: withSlashes(relative(realDataDir(stateDir), path)),
    device: stats?.dev,
    birth: stats?.birthtimeMs ? `${stats.ino}@${stats.birthtimeMs}` : undefined,
  };
}

function identityIn(folder: string): ProjectIdentity | undefined {
  const identity = tryReadRecord<ProjectIdentity>(
    projectPath(folder, 'identity'),
  );
  return identity?.files ? identity : undefined;
}

function keyOf(cwd: string): string {
  return Bun.SHA256.hash(cwd, 'hex').slice(0, 16);
}
