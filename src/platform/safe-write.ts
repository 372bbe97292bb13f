import type { Stats } from 'node:fs';
import {
  access,
  constants,
  type FileHandle,
  mkdir,
  open,
  readdir,
  readFile,
  readlink,
  realpath,
  rename,
  rm,
  stat,
} from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { copyAttributes } from './attributes.ts';
import { codeOf } from './errors.ts';
import { removeIfKilled, restoreIfKilled } from './if-killed.ts';
import { FileChangedError, ifUnchanged, lockBeside } from './unchanged.ts';

const REFUSED = ['EACCES', 'EPERM', 'EBUSY'];
const UNSUPPORTED = ['ENOSYS', 'ENOTSUP', 'EINVAL', 'EPERM'];
const TEMP_NAME = /^\.minicode-\d+-\w+\.tmp$/;
/** Age tells a leftover. A process id would not: its writer may be on another machine. */
const LEFTOVER_AGE_MS = 24 * 60 * 60 * 1000;
/** A folder of this size has thousands of entries, too many to list at each save. */
const HUGE_FOLDER_BYTES = 128 * 1024;
const RENAME_RETRIES = process.platform === 'win32' ? 5 : 0;
const ATTEMPTS = 20;

type Content = string | Uint8Array;

/** Gets the file's content, if it exists, and gives the new one. */
export type FileEdit = (
  before: Uint8Array | undefined,
) => Content | Promise<Content>;

interface SaveOptions {
  /** Overrides the file's own. */
  mode?: number;
  /**
   * What the file held when it was read, or null if there was none. If that
   * has changed, nothing is saved and a `FileChangedError` is thrown.
   */
  expected?: Uint8Array | null;
}

/** Changes a file without losing what another program writes meanwhile. */
export function updateFile(
  path: string,
  edit: FileEdit,
  { mode }: { mode?: number } = {},
): Promise<void> {
  return redoIfChanged(async () => {
    const before = await readFile(path).catch(ignoring(['ENOENT']));
    const after = await edit(before);
    await writeFileSafely(path, after, { mode, expected: before ?? null });
  });
}

/** Runs `save`, which reads a file and saves it, until no change comes between. */
export async function redoIfChanged<T>(save: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await save();
    } catch (error) {
      if (!(error instanceof FileChangedError) || attempt === ATTEMPTS)
        throw error;
      await Bun.sleep(Math.random() * 5 * attempt);
    }
  }
}

/**
 * Saves through a temporary file and a rename, so that the file is never
 * half-written. Makes parent folders; keeps links, owner, mode and attributes.
 * A file that a rename would detach from one of them is rewritten in place,
 * and put back if that fails or minicode is killed.
 */
export async function writeFileSafely(
  path: string,
  data: Content,
  options: SaveOptions = {},
): Promise<void> {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  const target = await followLinks(resolve(path));
  const existing = await stat(target).catch(ignoring(['ENOENT']));
  if (!existing) {
    await mkdir(dirname(target), { recursive: true });
    return replace(target, bytes, options);
  }
  if (!existing.isFile()) throw new Error(`${path} is not a regular file.`);
  // A rename would take no notice of a read-only file.
  await access(target, constants.W_OK);
  if (existing.nlink > 1) return overwrite(target, bytes, options);
  try {
    const mode = options.mode ?? existing.mode & 0o7777;
    await replace(target, bytes, { ...options, mode }, existing);
  } catch (error) {
    // Someone else's file or folder, or a file that is a mount point.
    if (!hasCode(error, REFUSED)) throw error;
    await overwrite(target, bytes, options);
  }
}

/** Where a write to `path` lands, even through a link to a missing file. */
async function followLinks(path: string): Promise<string> {
  const real = await realpath(path).catch(ignoring(['ENOENT']));
  if (real) return real;
  const link = await readlink(path).catch(ignoring(['ENOENT', 'EINVAL']));
  if (!link) return path;
  return followLinks(resolve(await realpath(dirname(path)), link));
}

async function replace(
  target: string,
  bytes: Uint8Array,
  { mode, expected }: SaveOptions,
  owner?: Stats,
): Promise<void> {
  const folder = dirname(target);
  // A folder may be closed to listing, and a leftover may be someone else's.
  await removeLeftovers(folder).catch(() => {});
  const temp = tempIn(folder);
  using _ = { [Symbol.dispose]: removeIfKilled(temp, lockBeside(target)) };
  const file = await open(temp, 'wx', mode === undefined ? 0o666 : 0o600);
  try {
    try {
      await file.writeFile(bytes);
      if (owner) keepAttributes(target, temp);
      if (owner) await keepOwner(file, owner);
      await finish(file, mode);
    } finally {
      await file.close();
    }
    await ifUnchanged(target, expected, () => renamePatiently(temp, target));
  } catch (error) {
    await rm(temp, { force: true });
    throw error;
  }
}

function tempIn(folder: string): string {
  const unique = Math.random().toString(36).slice(2);
  return join(folder, `.minicode-${process.pid}-${unique}.tmp`);
}

/** What a power cut left, or a kill on Windows, where no watcher removes it. */
async function removeLeftovers(folder: string): Promise<void> {
  if ((await stat(folder)).size > HUGE_FOLDER_BYTES) return;
  for (const name of await readdir(folder)) {
    if (!TEMP_NAME.test(name)) continue;
    const path = join(folder, name);
    if (Date.now() - (await stat(path)).mtimeMs > LEFTOVER_AGE_MS)
      await rm(path);
  }
}

function keepAttributes(target: string, temp: string): void {
  if (copyAttributes(target, temp)) return;
  throw Object.assign(new Error(`Cannot keep the attributes of ${target}.`), {
    code: 'EPERM',
  });
}

async function keepOwner(file: FileHandle, { uid, gid }: Stats): Promise<void> {
  const made = await file.stat();
  if (made.uid !== uid || made.gid !== gid) await file.chown(uid, gid);
}

/** FAT and exFAT have no modes, and some of their drivers cannot sync. */
async function finish(file: FileHandle, mode?: number): Promise<void> {
  if (mode !== undefined) await file.chmod(mode).catch(ignoring(UNSUPPORTED));
  await file.sync().catch(ignoring(UNSUPPORTED));
}

/** On Windows a virus scanner or an indexer may hold a file for a moment. */
async function renamePatiently(from: string, to: string): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (attempt === RENAME_RETRIES || !hasCode(error, REFUSED)) throw error;
      await Bun.sleep(20 * 2 ** attempt);
    }
  }
}

async function overwrite(
  target: string,
  bytes: Uint8Array,
  { mode, expected }: SaveOptions,
): Promise<void> {
  await using file = await open(target, 'r+');
  await ifUnchanged(target, expected, async () => {
    const before = await file.readFile();
    // A temp folder that is full or read-only must not stop the save.
    using _ = await guard(target, before).catch(() => undefined);
    await fill(file, bytes).catch(async (error) => {
      await fill(file, before);
      throw error;
    });
    await finish(file, mode);
  });
}

/** Gives a watcher the old content, in a file that has no name and so is never left. */
async function guard(
  target: string,
  before: Uint8Array,
): Promise<Disposable | undefined> {
  if (process.platform === 'win32') return undefined;
  const path = tempIn(tmpdir());
  await using copy = await open(path, 'wx+', 0o600);
  await rm(path);
  await fill(copy, before);
  return { [Symbol.dispose]: restoreIfKilled(target, copy.fd) };
}

/** Truncates last, so that a full disk cannot take the old content's room. */
async function fill(file: FileHandle, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length; ) {
    at += (await file.write(bytes, at, bytes.length - at, at)).bytesWritten;
  }
  await file.truncate(bytes.length);
}

function hasCode(error: unknown, codes: string[]): boolean {
  return codes.includes(codeOf(error) ?? '');
}

function ignoring(codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, codes)) throw error;
  };
}
