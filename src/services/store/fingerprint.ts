import { type Dirent, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { readStart } from '../../platform/find-file.ts';
import { withSlashes } from '../../platform/paths.ts';
import { checkoutOf, isLinked } from '../../platform/repository.ts';

const MAX_FILES = 16;
const MAX_FOLDERS = 6;
const SAMPLE_BYTES = 4096;
/** What unrelated projects have in common. */
const COMMON = /^(\.|licen[cs]e|copying|node_modules$|__pycache__$|venv$)/i;

/** What a project is known by wherever it is, read from its own files. */
export interface Fingerprint {
  /** The first line of git's reflog: a commit, a person and a second. */
  git?: string;
  /** Hashes of the starts of a few files, by relative path. */
  files: Record<string, string>;
}

export function fingerprintOf(root: string): Fingerprint {
  const mark = worktreeMark(root) ?? reflogStart(join(root, '.git'));
  return { git: mark ? hash(mark) : undefined, files: sampleFiles(root) };
}

/** Worktrees hold the same files, yet a new one is not a removed one that has moved. */
function worktreeMark(folder: string): string | undefined {
  const checkout = checkoutOf(folder);
  if (!checkout || !isLinked(checkout)) return undefined;
  const { root, gitDir, commonDir } = checkout;
  const below = withSlashes(relative(root, folder));
  return [reflogStart(commonDir), basename(gitDir), below].join('\n');
}

function reflogStart(gitDir: string): string | undefined {
  return readStart(join(gitDir, 'logs/HEAD'), 512).toString().split('\n')[0];
}

/** The shares of the sampled files that both have, and that are unchanged. */
export function likeness(
  { files: a }: Fingerprint,
  { files: b }: Fingerprint,
): { names: number; contents: number } {
  const total = Math.max(Object.keys(a).length, Object.keys(b).length, 1);
  const shared = Object.keys(a).filter((name) => name in b);
  const unchanged = shared.filter((name) => a[name] === b[name]);
  return { names: shared.length / total, contents: unchanged.length / total };
}

function sampleFiles(root: string): Fingerprint['files'] {
  const files: [string, string][] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      const name = folder + entry.name;
      if (entry.isDirectory() && folders.length < MAX_FOLDERS) {
        folders.push(`${name}/`);
      }
      if (!entry.isFile()) continue;
      const start = readStart(join(root, name), SAMPLE_BYTES);
      if (start.length > 0) files.push([name.normalize(), hash(start)]);
      if (files.length === MAX_FILES) return Object.fromEntries(files);
    }
  }
  return Object.fromEntries(files);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !COMMON.test(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

function hash(data: string | Buffer): string {
  return Bun.hash(data).toString(36);
}
