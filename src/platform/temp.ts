import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from './errors.ts';
import { listFolder } from './find-file.ts';
import { Lock } from './lock.ts';
import { realPath } from './paths.ts';

/** Start-up must not wait for a watcher. */
const WATCH_AFTER_MS = 200;
const OWNER = /^(minicode-[\w-]+)\.owner$/;

/** A private temp folder that is removed when the process exits. */
export function makeTempDir(purpose: string): string {
  return makeTempDirAt(nameTempDir(purpose));
}

/** For a folder whose path must be known before it is clear that it is needed. */
export function nameTempDir(purpose: string): string {
  const random = crypto.getRandomValues(Buffer.alloc(4)).toString('base64url');
  return join(realPath(tmpdir()), `minicode-${purpose}-${random}`);
}

/** Throws if it exists, so that nobody else can have prepared it. */
export function makeTempDirAt(dir: string): string {
  create(dir);
  process.once('exit', () => remove(dir));
  new Lock(ownerFileOf(dir)).take();
  return dir;
}

/** The lock beside a temp folder, which says whose it is. */
export function ownerFileOf(dir: string): string {
  return `${dir}.owner`;
}

/** As `makeTempDir`, for the user's words and files: it goes even if minicode is killed. */
export function makeSensitiveTempDir(purpose: string): string {
  const dir = makeTempDir(purpose);
  const watch = async (): Promise<void> => {
    const { removeIfKilled } = await import('./if-killed.ts');
    process.once('exit', removeIfKilled(dir, ownerFileOf(dir)));
  };
  // If no watcher starts, the next run removes the folder.
  setTimeout(() => watch().catch(() => {}), WATCH_AFTER_MS).unref();
  return dir;
}

/** Removes the temp folders of minicodes that were killed. */
export function removeAbandonedTempDirs(): void {
  for (const name of listFolder(tmpdir())) {
    const [, dir] = OWNER.exec(name) ?? [];
    try {
      const file = join(tmpdir(), name);
      const isOwn = dir && lstatSync(file).uid === (process.getuid?.() ?? 0);
      if (isOwn && new Lock(file).isAbandoned()) remove(join(tmpdir(), dir));
    } catch {
      // Another minicode has removed it first.
    }
  }
}

function remove(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
    rmSync(ownerFileOf(dir), { force: true });
  } catch {
    // Another program holds a file open; the exit code matters more.
  }
}

function create(dir: string): void {
  try {
    mkdirSync(dir, { mode: 0o700 });
  } catch (error) {
    const variable = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
    throw new Error(
      `Cannot make a temporary folder in ${tmpdir()}. Set ${variable} to a folder that can be written. (${messageOf(error)})`,
    );
  }
}
