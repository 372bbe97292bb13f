import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, parse } from 'node:path';
import type { Environment } from './host.ts';
import { isInside, realPath } from './paths.ts';

export interface ProgramSearch {
  env: Environment;
  /** The project folder, which is not trusted to supply programs. */
  cwd: string;
  /** This machine's, unless given. */
  platform?: NodeJS.Platform;
}

/** Reads a variable as Windows does, where `Path` is `PATH`. */
export function windowsVariable(
  env: Environment,
  name: string,
): string | undefined {
  const wanted = name.toUpperCase();
  return Object.entries(env).find(([key]) => key.toUpperCase() === wanted)?.[1];
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The absolute path of `name` on PATH. Relative entries and the project folder
 * are passed over, so that a cloned project cannot stand in for a program.
 */
export function findProgram(
  name: string,
  { env, cwd, platform = process.platform }: ProgramSearch,
): string | undefined {
  const windows = platform === 'win32';
  const folders = windows
    ? windowsVariable(env, 'PATH')?.replaceAll('"', '').split(';')
    : env.PATH?.split(':');
  const files =
    windows && !/\.(exe|com|cmd|bat)$/i.test(name)
      ? [`${name}.exe`, `${name}.cmd`, `${name}.bat`]
      : [name];
  for (const folder of folders ?? []) {
    if (!isAbsolute(folder)) continue;
    const path = files.map((file) => join(folder, file)).find(isProgram);
    if (path && ![folder, path].some((one) => inProject(one, cwd, env)))
      return path;
  }
  return undefined;
}

function inProject(path: string, cwd: string, env: Environment): boolean {
  const project = realpathSync.native(cwd);
  // The root and the home folder hold the user's own programs, and are nobody's clone.
  const home = env.HOME ?? windowsVariable(env, 'USERPROFILE');
  if (project === parse(project).root || (home && project === realPath(home)))
    return false;
  return isInside(project, realpathSync.native(path));
}

/**
 * Windows looks for a program in the working folder first. This stops that,
 * for minicode and for the commands that inherit its environment.
 */
export function skipWorkingFolder(): void {
  process.env.NoDefaultCurrentDirectoryInExePath = '1';
}
