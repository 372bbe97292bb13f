import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  managedClaudeFolder,
  personalClaudeFolder,
} from '../../platform/claude-folders.ts';
import {
  findFile,
  listFolder,
  repositoryRoot,
} from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { ancestors, isInside } from '../../platform/paths.ts';
import { walkFiles } from '../../platform/walk-files.ts';
import { findUserInstructions } from '../../services/storage/layout.ts';

/** A file that may hold instructions. */
export interface InstructionSource {
  path: string;
  /** Whose front matter says when it applies. A plain file has none. */
  format: 'plain' | 'claude' | 'cursor' | 'copilot';
  /** The folder that its patterns start at. */
  base: string;
  /** For the user's own file, the folder that it came from. It is no clone's. */
  personal?: string;
}

/** The top of what counts as the project. */
export function rootOf(cwd: string): string {
  return repositoryRoot(cwd) ?? cwd;
}

/** What a session in `cwd` starts with. The nearest file comes last, and wins. */
export function startingSources(
  host: Host,
  cwd: string,
): { used: InstructionSource[]; fallback: InstructionSource[] } {
  const root = rootOf(cwd);
  const folders = ancestors(cwd).reverse();
  const inside = folders.filter((folder) => isInside(root, folder));
  const own = inside.flatMap(sourcesIn);
  const fallback = inside.flatMap(editorSources);
  const outer = [
    ...personalSources(host, root),
    ...folders.slice(0, -inside.length).flatMap(sourcesAbove),
  ];
  // The home folder's files are found twice: as personal ones, and on the way down.
  const used = [...outer, ...(own.length > 0 ? own : fallback)].filter(
    ({ path }, at, all) => all.findIndex((one) => one.path === path) === at,
  );
  return { used, fallback: own.length > 0 ? fallback : [] };
}

/** One folder of the project. */
export function sourcesIn(folder: string): InstructionSource[] {
  const names = new Set(listFolder(folder).map((name) => name.toLowerCase()));
  const find = (name: string, ...rest: string[]): string | undefined =>
    names.has(name.toLowerCase()) ? findFile(folder, name, ...rest) : undefined;
  const plain = (...paths: (string | undefined)[]): InstructionSource[] =>
    paths.flatMap((path) =>
      path ? { path, format: 'plain', base: folder } : [],
    );
  return [
    ...plain(
      find('AGENTS.override.md') ?? find('AGENTS.md'),
      find('CLAUDE.md'),
      find('.claude', 'CLAUDE.md'),
    ),
    ...rulesIn(find('.claude', 'rules'), /\.md$/i, 'claude', folder),
    ...plain(find('.minicode', 'AGENT.md'), find('CLAUDE.local.md')),
  ];
}

/** Cursor's and Copilot's. */
function editorSources(base: string): InstructionSource[] {
  const find = (name: string, ...rest: string[]): string | undefined =>
    existsSync(join(base, name)) ? findFile(base, name, ...rest) : undefined;
  return [
    ...[
      find('.cursorrules'),
      find('.github', 'copilot-instructions.md'),
    ].flatMap((path): InstructionSource[] =>
      path ? [{ path, format: 'plain', base }] : [],
    ),
    ...rulesIn(find('.cursor', 'rules'), /\.mdc?$/i, 'cursor', base),
    ...rulesIn(
      find('.github', 'instructions'),
      /\.instructions\.md$/i,
      'copilot',
      base,
    ),
  ];
}

function personalSources(host: Host, base: string): InstructionSource[] {
  const claude = [
    managedClaudeFolder(),
    personalClaudeFolder(host.home, host.commandEnv),
  ].filter((folder): folder is string => !!folder && existsSync(folder));
  const plain = (path: string | undefined): InstructionSource[] =>
    path ? [{ path, format: 'plain', base, personal: dirname(path) }] : [];
  return [
    ...claude.flatMap((personal) => [
      ...plain(findFile(personal, 'CLAUDE.md')),
      ...rulesIn(findFile(personal, 'rules'), /\.md$/i, 'claude', base).map(
        (rule) => ({ ...rule, personal }),
      ),
    ]),
    ...plain(teamInstructions(host)),
    ...plain(findUserInstructions(host.dataDir)),
  ];
}

/** What `pack --instructions` put in a green folder. A lone executable may lie anywhere. */
function teamInstructions({ installDir }: Host): string | undefined {
  const isGreen = existsSync(join(installDir, 'manifest.json'));
  return isGreen ? findFile(installDir, 'AGENT.md') : undefined;
}

/** Claude Code reads on above the repository. Anybody can leave a file in `/tmp`. */
function sourcesAbove(folder: string): InstructionSource[] {
  const present = ['CLAUDE.md', 'CLAUDE.local.md', '.claude'].some((name) =>
    existsSync(join(folder, name)),
  );
  const isShared = (): boolean =>
    process.platform !== 'win32' && (statSync(folder).mode & 0o002) !== 0;
  if (!present || isShared()) return [];
  return sourcesIn(folder).filter(({ path }) =>
    /^[\\/]?\.?claude/i.test(path.slice(folder.length)),
  );
}

function rulesIn(
  folder: string | undefined,
  name: RegExp,
  format: InstructionSource['format'],
  base: string,
): InstructionSource[] {
  const paths = folder ? walkFiles(folder, name) : [];
  return paths.map((path) => ({ path, format, base }));
}
