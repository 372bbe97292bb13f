/** Finds language servers and formatters: among the project's tools, in the green folder, or on PATH. */
import {
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  readSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { listFolder, repositoryRoot } from '../../platform/find-file.ts';
import type { Environment, Host } from '../../platform/host.ts';
import { ancestors, isInside, realPath } from '../../platform/paths.ts';
import { findProgram, isProgram } from '../../platform/program.ts';
import { selfCommand } from '../../platform/self.ts';
import { runningTarget } from '../../platform/target.ts';
import { stampOf } from './source-files.ts';

export interface ProgramName {
  name: string;
  /** The npm package that has it. A stick cannot hold the links in `node_modules/.bin`. */
  npm?: string;
  /** Only this npm package will do, and only in a version that matches. */
  version?: RegExp;
  /** It starts more Node processes, so minicode's own runtime cannot stand in. */
  needsNode?: boolean;
}

export interface Program {
  /** The program or script that was found. */
  path: string;
  argv: string[];
  env: Environment;
  /** The folders that it needs to read, which a sandbox may have closed. */
  readable: string[];
}

const WINDOWS = process.platform === 'win32';
const VENV_BIN = WINDOWS ? 'Scripts' : 'bin';

/** The folders from `folder` up to the top of the project at `cwd`, nearest first. */
export function foldersUpFrom(folder: string, cwd: string): string[] {
  const top = repositoryRoot(cwd) ?? cwd;
  return ancestors(folder).filter((one) => isInside(top, one));
}

/** The nearest copy of a program for the files in `folder`. */
export function locateProgram(
  wanted: ProgramName,
  folder: string,
  cwd: string,
  host: Host,
): Program | undefined {
  const own = foldersUpFrom(folder, cwd);
  const venv = own
    .flatMap((one) => [join(one, '.venv'), join(one, 'venv')])
    .find((one) => existsSync(join(one, 'pyvenv.cfg')));
  const shipped = shippedFolders(host.installDir);
  const path = /[\\/]/.test(wanted.name)
    ? [resolve(cwd, wanted.name)].find(stampOf)
    : (findIn(own, venv ? [join(venv, VENV_BIN)] : [], wanted) ??
      findIn(
        shipped,
        shipped.flatMap((one) => [one, join(one, 'bin')]),
        wanted,
      ) ??
      findOnPath(wanted, cwd, host));
  if (!path) return undefined;
  const { commandEnv } = host;
  // A Python server finds the project's packages through the active environment.
  const env = venv
    ? {
        ...commandEnv,
        VIRTUAL_ENV: venv,
        PATH: [join(venv, VENV_BIN), commandEnv.PATH].join(delimiter),
      }
    : commandEnv;
  // The project is readable anyway, and its own files must not open what lies around it.
  const isOwn = isInside(repositoryRoot(cwd) ?? cwd, realPath(path));
  const readable = [
    join(host.installDir, 'vendor'),
    ...(isOwn ? [] : [installationOf(path, host.home)]),
  ];
  if (!isJavaScript(path)) return { path, argv: [path], env, readable };
  const node = findProgram('node', { env: commandEnv, cwd });
  if (node) return { path, argv: [node, path], env, readable };
  if (wanted.needsNode) return undefined;
  // Run from source, this executable is Bun itself.
  const runtime = Bun.isStandaloneExecutable
    ? [...selfCommand(), '--run-script']
    : [process.execPath, '--no-install', '--no-env-file'];
  return { path, argv: [...runtime, path], env, readable };
}

/** What `pack --add-server` fills: a folder for each addition, for one platform or for all. */
function shippedFolders(installDir: string): string[] {
  return [runningTarget(), 'any'].flatMap((target) => {
    const folder = join(installDir, 'vendor', 'lsp', target);
    return listFolder(folder).map((name) => join(folder, name));
  });
}

function findIn(
  packageRoots: string[],
  binFolders: string[],
  wanted: ProgramName,
): string | undefined {
  for (const root of packageRoots) {
    const script = scriptIn(join(root, 'node_modules'), wanted);
    if (script) return script;
  }
  if (wanted.version) return undefined;
  const links = packageRoots.map((root) => join(root, 'node_modules', '.bin'));
  const suffixes = WINDOWS ? ['.exe', '.cmd', '.bat'] : [''];
  return [...links, ...binFolders]
    .flatMap((bin) => suffixes.map((end) => join(bin, wanted.name + end)))
    .find(isProgram);
}

function findOnPath(
  wanted: ProgramName,
  cwd: string,
  { commandEnv: env }: Host,
): string | undefined {
  const found = findProgram(wanted.name, { env, cwd });
  if (!found) return undefined;
  // A global npm package is behind a link, or on Windows beside a batch file.
  const script = [
    ...ancestors(realPath(found)),
    join(dirname(found), 'node_modules'),
  ]
    .filter((one) => one.endsWith('node_modules'))
    .map((modules) => scriptIn(modules, wanted))
    .find(Boolean);
  return script ?? (wanted.version ? undefined : found);
}

/** The script that an npm package in `modules` declares as this program. */
function scriptIn(
  modules: string,
  { name, npm = name, version }: ProgramName,
): string | undefined {
  try {
    const folder = join(modules, npm);
    const found = JSON.parse(
      readFileSync(join(folder, 'package.json'), 'utf8'),
    );
    if (version && !version.test(found.version)) return undefined;
    const script = join(folder, found.bin?.[name] ?? found.bin);
    return stampOf(script) ? realPath(script) : undefined;
  } catch {
    return undefined;
  }
}

/** What a program or script needs to read: the folder that holds it with its libraries. */
export function installationOf(path: string, home: string | undefined): string {
  const real = realPath(path);
  const modules = ancestors(real).findLast((one) =>
    one.endsWith('node_modules'),
  );
  const prefix = dirname(dirname(real));
  const isPrefix = ['pyvenv.cfg', 'conda-meta', 'plugins'].some((marker) =>
    existsSync(join(prefix, marker)),
  );
  const folder = modules ?? (isPrefix ? prefix : dirname(real));
  const isTooWide = [home, tmpdir()].some(
    (one) => one && isInside(folder, realPath(one)),
  );
  return isTooWide ? real : folder;
}

function isJavaScript(path: string): boolean {
  if (/\.[cm]?js$/.test(path)) return true;
  const start = Buffer.alloc(100);
  try {
    const file = openSync(path, 'r');
    readSync(file, start);
    closeSync(file);
  } catch {
    // A program may be allowed to run, and not to be read.
  }
  return /^#!.*\bnode\b/.test(start.toString('latin1'));
}
