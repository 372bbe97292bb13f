import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmdirSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from './errors.ts';
import { canWrite } from './find-file.ts';
import type { Environment } from './host.ts';
import { executablePath } from './self.ts';
import { requireDataFolder } from './stored-folder.ts';

export interface Folders {
  /** The green folder, else that of the executable, or the checkout when run from source. */
  installDir: string;
  /** Whether `installDir` is a green folder, with its own config and data. */
  green: boolean;
  home: string | undefined;
  /** The user's config and, if `writable`, all that minicode stores. */
  dataDir: string;
  writable: boolean;
  /** Would hold the data that a green folder cannot, if the user made it. */
  spareDataDir?: string;
  /** The real data folder, if it is a vault. `dataDir` then only stands in for it. */
  vault?: string;
  /** Nothing may be stored in clear, and there is no passphrase for a vault. */
  needsVault?: true;
}

/** An `ephemeral` run reads the data folder, and neither makes nor writes it. */
export function locateFolders(
  env: Environment,
  { ephemeral = false } = {},
): Folders {
  const installDir = findInstallDir(env);
  const manifest = readManifest(installDir);
  const green = manifest !== undefined;
  const home = homeFolder(env);
  const inHome = home && join(home, '.minicode');
  const inFolder = join(installDir, 'data');
  const readOnly = (dataDir: string): Folders => {
    return { installDir, green, home, dataDir, writable: false };
  };
  const use = (dataDir: string): Folders => {
    return { ...readOnly(dataDir), writable: !ephemeral && prepare(dataDir) };
  };

  if (env.MINICODE_HOME) return use(resolve(env.MINICODE_HOME));
  // A stick that was pulled out is no reason to start writing to the host.
  if (!existsSync(installDir)) return readOnly(inFolder);
  if (!green) return inHome ? use(inHome) : readOnly(inFolder);

  const shared = /"shared"\s*:\s*true/.test(manifest);
  if (!shared && canWrite(existsSync(inFolder) ? inFolder : installDir)) {
    const own = use(inFolder);
    // Windows tells that a folder is read-only only when it is written to.
    if (ephemeral || own.writable) return own;
  }
  if (inHome && existsSync(inHome)) return use(inHome);
  // On a share, what `data/` holds is somebody else's.
  const unmade = inHome ?? join(installDir, '.minicode');
  return {
    ...readOnly(shared ? unmade : inFolder),
    ...(!ephemeral && home && canWrite(home) && { spareDataDir: inHome }),
  };
}

/** Why nothing can be stored, as the start of a sentence. */
export function whyUnwritable(folders: Folders): string {
  const { vault, spareDataDir, dataDir } = folders;
  if (folders.needsVault)
    return `Undo is unavailable: ${dataDir} must be encrypted, and has no passphrase yet`;
  return dataDir === spareDataDir
    ? `This folder is shared and ${dataDir} does not exist`
    : `Cannot write to ${vault ?? dataDir}`;
}

export function requireWritable(folders: Folders): void {
  requireDataFolder(folders);
  if (folders.writable) return;
  if (folders.needsVault) {
    throw new UsageError(
      `${folders.dataDir} must be encrypted before anything is stored in it. Set MINICODE_PASSPHRASE, or start minicode in a terminal.`,
    );
  }
  const advice = folders.spareDataDir
    ? `Create ${folders.spareDataDir} to keep your data on this computer, or set`
    : 'Set';
  throw new UsageError(
    `${whyUnwritable(folders)}. ${advice} MINICODE_HOME to a writable folder.`,
  );
}

function findInstallDir(env: Environment): string {
  if (!Bun.isStandaloneExecutable) return resolve(import.meta.dir, '../..');
  // Set by a launcher that had to copy the executable elsewhere.
  if (env.MINICODE_ROOT) return resolve(env.MINICODE_ROOT);
  const own = dirname(executablePath());
  // The folder for all platforms keeps its executables in `bin/<target>/`.
  const stick = resolve(own, '../..');
  const onStick =
    basename(dirname(own)) === 'bin' &&
    !readManifest(own) &&
    readManifest(stick);
  return onStick ? stick : own;
}

/** The text of the manifest that marks `folder` as green. */
function readManifest(folder: string): string | undefined {
  try {
    const text = readFileSync(join(folder, 'manifest.json'), 'utf8');
    // Other programs have a manifest.json too.
    return text.includes('"minicode"') ? text : undefined;
  } catch {
    return undefined;
  }
}

function homeFolder(env: Environment): string | undefined {
  try {
    const given = process.platform === 'win32' ? env.USERPROFILE : env.HOME;
    return given || homedir() || undefined;
  } catch {
    // No HOME and no passwd entry.
    return undefined;
  }
}

function prepare(dataDir: string): boolean {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    if (process.platform === 'win32') {
      // There `access` takes no notice of access lists or a write-protect tab.
      rmdirSync(mkdtempSync(join(dataDir, 'probe-')));
    }
    return canWrite(dataDir);
  } catch {
    return false;
  }
}
