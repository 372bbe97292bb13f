import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The text of a plain file; empty for anything else, such as a named pipe. */
export function textOf(path: string): string {
  if (!existsSync(path) || !statSync(path).isFile()) return '';
  return readFileSync(path, 'utf8').trim();
}

/** The nearest folder, from `project` upward, that has a `.git`. */
export function workTree(project: string): string | undefined {
  if (existsSync(join(project, '.git'))) return project;
  const parent = dirname(project);
  return parent === project ? undefined : workTree(parent);
}

/** The repository's folder, and for a worktree also the one that it shares. */
export function gitFolders(project: string): string[] {
  const root = workTree(project);
  if (!root) return [];
  const dotGit = join(root, '.git');
  const pointer = textOf(dotGit).match(/^gitdir: (.+)/)?.[1];
  const own = pointer ? resolve(root, pointer) : dotGit;
  const shared = resolve(own, textOf(join(own, 'commondir')));
  // These become writable, so a pointer must not lead just anywhere.
  const genuine =
    (shared === own || dirname(dirname(own)) === shared) &&
    [own, shared].every((folder) => existsSync(join(folder, 'HEAD'))) &&
    existsSync(join(shared, 'objects'));
  if (!genuine) return [];
  return [...new Set([own, shared])].map((folder) => realpathSync(folder));
}

/** An escape, a quoted stretch, or a character that starts no comment. */
const VALUE_PIECE = /\\.|"(?:\\.|[^"\\\n])*"|[^"#;\\\n]/;

/** The values of every `key` in a config file, whatever their section. */
export function configValues(config: string, key: string): string[] {
  const line = new RegExp(
    `^\\s*${key}\\s*=((?:${VALUE_PIECE.source})+)`,
    'gim',
  );
  return [...textOf(config).matchAll(line)].flatMap(
    ([, value = '']) => value.trim().replace(/\\(.)|"/g, '$1') || [],
  );
}

const HARMLESS_SECTION = /^\[(core|user|extensions)\]$/i;
const HARMLESS_SETTING =
  /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|name|email) = [^\\]*$/i;

/** What `git init` writes, and who commits: nothing that names a program. */
export function harmlessConfig(text: string): string {
  const harmless = (line: string): boolean =>
    !line || HARMLESS_SECTION.test(line) || HARMLESS_SETTING.test(line);
  const lines = text.split('\n');
  return lines.filter((line) => harmless(line.trim())).join('\n');
}
