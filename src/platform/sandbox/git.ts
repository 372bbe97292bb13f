import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { walkNearest } from '../nearest-folders.ts';

/** The search for clones stops here, since the first command waits for it. */
const MAX_FOLDERS = 500;

/** The text of a plain file; empty for anything else, such as a named pipe. */
export function textOf(path: string): string {
  if (!existsSync(path) || !statSync(path).isFile()) return '';
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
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

/** The `.git` of each clone and submodule below `project`, nearest first. */
export function nestedGitFolders(project: string): string[] {
  const found: string[] = [];
  walkNearest(project, MAX_FOLDERS, (folder, entries) => {
    if (folder !== project && entries.some(({ name }) => name === '.git'))
      found.push(join(folder, '.git'));
  });
  return found;
}

/** An escape, a quoted stretch, or a character that starts no comment. */
const VALUE_PIECE = /\\.|"(?:\\.|[^"\\\n])*"|[^"#;\\\n]/;

/** The values of every `key` in a config file's text, whatever their section. */
export function configValues(config: string, key: string): string[] {
  const line = new RegExp(
    `^\\s*${key}\\s*=((?:${VALUE_PIECE.source})+)`,
    'gim',
  );
  return [...config.matchAll(line)].flatMap(
    ([, value = '']) => value.trim().replace(/\\(.)|"/g, '$1') || [],
  );
}

/** By section: the keys that can name no program, and no file to include. */
const HARMLESS: Readonly<Record<string, RegExp>> = {
  core: /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|safecrlf|quotepath|longpaths|sparsecheckout(cone)?)$/,
  user: /^(name|email)$/,
  extensions: /^(objectformat|refstorage|worktreeconfig)$/,
  branch:
    /^(remote|pushremote|merge|rebase|description|autosetup\w+|[\w-]+-merge-base)$/,
  remote:
    /^(url|pushurl|pushdefault|fetch|push|tagopt|prune|promisor|partialclonefilter|gh-resolved)$/,
  submodule: /^(url|active|branch)$/,
  pull: /^(rebase|ff)$/,
  push: /^(default|autosetupremote|followtags)$/,
  fetch: /^prune$/,
  merge: /^(ff|conflictstyle)$/,
  rebase: /^auto(stash|squash)$/,
  commit: /^gpgsign$/,
  index: /^sparse$/,
  init: /^defaultbranch$/,
  lfs: /^(repositoryformatversion|access|locksverify)$/,
  rerere: /^(enabled|autoupdate)$/,
  gc: /^auto$/,
  color: /./,
  advice: /./,
};
const HEADER = /^\[([a-z]+)(?: "[^"\\]*")?\]$/i;
const SETTING = /^([a-z][\w-]*)[ \t]*=[ \t]*([^\\]*)$/i;

/** A line of a config file. `risk` is the line with its section, if it could run a program. */
export interface ConfigLine {
  text: string;
  risk?: string;
}

/**
 * Whatever is not understood counts as a risk. So does a remote on this disk that
 * `isChangeable`, since a push to it runs its hooks.
 */
export function judgeConfig(
  config: string,
  isChangeable: (path: string) => boolean,
): ConfigLine[] {
  let header = '';
  let isContinued = false;
  return config.split('\n').map((text) => {
    const line = text.trim();
    const wasContinued = isContinued;
    isContinued = line.endsWith('\\');
    if (!wasContinued && line.startsWith('[')) header = line;
    const section = HEADER.exec(header)?.[1]?.toLowerCase() ?? '';
    const [, key = '', value = ''] = SETTING.exec(line) ?? [];
    const isHarmless =
      /^([#;].*)?$/.test(line) ||
      HEADER.test(line) ||
      (Object.hasOwn(HARMLESS, section) &&
        HARMLESS[section]?.test(key.toLowerCase()) &&
        !(
          /url$|remote$|^pushdefault$/i.test(key) &&
          isRiskyRemote(key, value, isChangeable)
        ));
    return isHarmless && !wasContinued && !isContinued
      ? { text }
      : { text, risk: `${header} ${line}` };
  });
}

function isRiskyRemote(
  key: string,
  value: string,
  isChangeable: (path: string) => boolean,
): boolean {
  if (/^-|::|["#;]/.test(value)) return true;
  if (!/url$/i.test(key) && /^(\.|\w[\w-]*)$/.test(value)) return false;
  if (/^(?!file:)[^/]+:/i.test(value)) return false;
  return isChangeable(value.replace(/^file:\/\//i, ''));
}
