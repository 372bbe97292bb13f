import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import fastGlob, { type Entry, type FileSystemAdapter } from 'fast-glob';
import type { ToolContext } from '../../agent/tool.ts';
import { IgnoreRules } from '../../platform/ignore-rules.ts';
import { isInside, shortPath, withSlashes } from '../../platform/paths.ts';
import { mustExist } from './lookup.ts';
import { FirstByPath, Page } from './page.ts';
import type { Target } from './target.ts';

const NO_FILES = 'No files found.';
const MAX_FILES = 200;
const MAX_ALTERNATIVES = 1000;

/**
 * Every folder where a walk may start. Walks only descend and follow no link,
 * so a pattern's `..`, absolute start or linked folder all show up here.
 */
export function globRoots(pattern: string, root: string): string[] {
  const bases = alternatives(pattern)
    .flatMap((one) => fastGlob.generateTasks(one))
    .map((task) => resolve(root, task.base));
  return [...new Set(bases)];
}

export async function glob(
  pattern: string,
  target: Target,
  context: ToolContext,
): Promise<string> {
  if (!(await mustExist(target)).isDirectory()) {
    throw new Error(`path must be a folder, and ${target.name} is a file.`);
  }
  const patterns = alternatives(pattern);
  const found = new FirstByPath<Entry>(MAX_FILES);
  const entries = fastGlob.stream(patterns, {
    cwd: target.path,
    dot: true,
    followSymbolicLinks: false,
    objectMode: true,
    onlyFiles: false,
    suppressErrors: true,
    // Removing duplicates takes memory for every match.
    unique: patterns.length > 1,
    fs: { readdir: prunedReaddir(context.signal) },
  });
  await new Promise((done, fail) => {
    entries
      .on('end', done)
      .on('error', fail)
      .on('data', (entry: Entry) => {
        if (!entry.dirent.isDirectory()) found.add(entry);
      });
  });
  context.signal.throwIfAborted();
  if (found.total === 0) return noFiles(pattern, target, context);
  const page = new Page(context.session.resultLimit, MAX_FILES);
  // A short path would seem to start from a search folder that is elsewhere.
  const inProject = isInside(context.cwd, target.path);
  for (const { path } of found.sorted()) {
    const whole = resolve(target.path, path);
    page.add(inProject ? shortPath(whole, context.cwd) : withSlashes(whole));
  }
  return page.render(
    found.total > page.lines.length &&
      `Showing ${page.lines.length} of ${found.total} files. Narrow the pattern or path.`,
  );
}

/** Models often mean `*.ts` for any depth, and small ones do not take a hint. */
async function noFiles(
  pattern: string,
  target: Target,
  context: ToolContext,
): Promise<string> {
  if (pattern.startsWith('~'))
    return 'No files found. Put ~ in path, not in pattern.';
  if (/[/\\]|\.\./.test(pattern)) return NO_FILES;
  const below = await glob(`**/${pattern}`, target, context);
  return below === NO_FILES
    ? below
    : `No files found in the folder itself. In its subfolders:\n${below}`;
}

/** The pattern with its braces expanded. */
function alternatives(pattern: string): string[] {
  if (countAlternatives(pattern) > MAX_ALTERNATIVES) {
    throw new Error(
      `The braces give over ${MAX_ALTERNATIVES} patterns. Use * instead.`,
    );
  }
  const portable =
    process.platform === 'win32'
      ? pattern.replace(/\\(?![()[\]{}])/g, '/')
      : pattern;
  return fastGlob.generateTasks(portable).flatMap((task) => task.positive);
}

/** An upper bound, found without expanding anything. */
function countAlternatives(pattern: string): number {
  const innermost = /\{([^{}]*)\}/.exec(pattern);
  if (!innermost) return 1;
  const [group, body = ''] = innermost;
  const [from = '', to] = body.split('..');
  const span = Math.abs(Number(to) - Number(from)) + 1;
  const range = to === undefined ? 1 : span || 26;
  const size = Math.max(body.split(',').length, range);
  return size * countAlternatives(pattern.replace(group, ''));
}

/** fast-glob never learns of ignored entries, so it never walks them. */
function prunedReaddir(signal: AbortSignal): FileSystemAdapter['readdir'] {
  const rules = new IgnoreRules();
  const list = async (folder: string): Promise<Dirent[]> => {
    if (signal.aborted) return [];
    return rules.filter(
      resolve(folder),
      await readdir(folder, { withFileTypes: true }),
    );
  };
  const adapter = (
    folder: string,
    _options: unknown,
    callback: (error: Error | null, entries: Dirent[]) => void,
  ): void => {
    list(folder).then(
      (entries) => callback(null, entries),
      (error) => callback(error, []),
    );
  };
  // Only the overload with file types is ever called.
  return adapter as FileSystemAdapter['readdir'];
}
