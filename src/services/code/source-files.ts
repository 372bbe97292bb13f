/** Finds a project's own source files with ripgrep, which honours ignore files. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { runRipgrep } from '../../platform/ripgrep.ts';

/** Installed and generated code, which a project without an ignore file has too. */
const FOREIGN =
  '{.git,node_modules,.venv,venv,site-packages,__pycache__,.tox,*.min.js}';

export interface SourceSearch {
  host: Host;
  folder: string;
  /** Patterns of file names, such as `*.ts`. */
  names: readonly string[];
  signal: AbortSignal;
}

/** Absolute paths, in no order. Links are not followed. */
export async function listSources(search: SourceSearch): Promise<string[]> {
  const paths: string[] = [];
  await ripgrep(search, ['--files'], '\0', (name) =>
    paths.push(join(search.folder, name)),
  );
  return paths;
}

/** For each file that holds any of `words` as a whole word, those that it holds. */
export async function findMentions(
  search: SourceSearch,
  words: readonly string[],
): Promise<Map<string, Set<string>>> {
  const found = new Map<string, Set<string>>();
  if (words.length === 0) return found;
  const args = [
    '--only-matching',
    '--word-regexp',
    '--fixed-strings',
    '--with-filename',
    '--no-line-number',
    ...words.map((word) => `--regexp=${word}`),
  ];
  await ripgrep(search, args, '\n', (record) => {
    const [name = '', word] = record.split('\0');
    if (word)
      found.getOrInsert(join(search.folder, name), new Set()).add(word.trim());
  });
  return found;
}

/** Changes whenever the file does. Undefined if it is no regular file. */
export function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile()
      ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
      : undefined;
  } catch {
    return undefined;
  }
}

async function ripgrep(
  { host, folder, names, signal }: SourceSearch,
  args: string[],
  separator: string,
  onRecord: (record: string) => void,
): Promise<void> {
  let rest = '';
  await runRipgrep(host, {
    args: [
      ...args,
      '--null',
      '--hidden',
      '--no-ignore-global',
      // Inside a repository this would let in ignore files from above it.
      ...(repositoryRoot(folder) ? [] : ['--no-require-git']),
      `--glob=!${FOREIGN}`,
      // Unlike `--glob`, a type brings no ignored file back in.
      ...names.map((name) => `--type-add=source:${name}`),
      '--type=source',
      '.',
    ],
    cwd: folder,
    signal,
    onOutput(text) {
      const records = (rest + text).split(separator);
      rest = records.pop() ?? '';
      records.forEach(onRecord);
      return true;
    },
  });
}

/** The patterns for files with these extensions, in lower or upper case. */
export function namesFor(extensions: readonly string[]): string[] {
  return extensions.flatMap((one) => [`*.${one}`, `*.${one.toUpperCase()}`]);
}
