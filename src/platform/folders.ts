import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Environment } from './host.ts';

export interface Folders {
  /** The folder of the executable, or the checkout when run from source. */
  installDir: string;
  /** Whether `installDir` is a green folder, with its own config and data. */
  green: boolean;
  home: string | undefined;
  /** The user's config and, if `writable`, all that minicode stores. */
  dataDir: string;
  writable: boolean;
}

/** An `ephemeral` run reads the data folder, and neither makes nor writes it. */
export function locateFolders(env: Environment, ephemeral = false): Folders {
  const installDir = Bun.isStandaloneExecutable
    ? dirname(process.execPath)
    : resolve(import.meta.dir, '../..');
  const green = isGreen(installDir);
  const home = homeFolder();
  const inHome = home && join(home, '.minicode');
  const inFolder = join(installDir, 'data');
  const use = (dataDir: string): Folders => {
    const writable = !ephemeral && prepare(dataDir);
    return { installDir, green, home, dataDir, writable };
  };

  if (env.MINICODE_HOME) return use(resolve(env.MINICODE_HOME));
  if (green) {
    const own = use(inFolder);
    const usable = ephemeral
      ? canWrite(existsSync(inFolder) ? inFolder : installDir)
      : own.writable;
    return usable || !inHome || !existsSync(inHome) ? own : use(inHome);
  }
  if (inHome) return use(inHome);
  return { installDir, green, home, dataDir: inFolder, writable: false };
}

function isGreen(folder: string): boolean {
  try {
    // Other programs have a manifest.json too.
    const text = readFileSync(join(folder, 'manifest.json'), 'utf8');
    return text.includes('"minicode"');
  } catch {
    return false;
  }
}

function homeFolder(): string | undefined {
  try {
    return homedir() || undefined;
  } catch {
    // No HOME and no passwd entry.
    return undefined;
  }
}

function prepare(dataDir: string): boolean {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    return canWrite(dataDir);
  } catch {
    return false;
  }
}

function canWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
