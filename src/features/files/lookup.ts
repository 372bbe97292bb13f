import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { similarity } from '../../services/code/strings.ts';
import type { Target } from './target.ts';

/** Refuses pipes and devices, since reading one may never end. */
export async function lookUp(target: Target): Promise<Stats | undefined> {
  const stats = await statIfPresent(target.path);
  if (!stats || stats.isFile() || stats.isDirectory()) return stats;
  throw new Error(`${target.name} is a pipe, socket or device, not a file.`);
}

export async function mustExist(target: Target): Promise<Stats> {
  const stats = await lookUp(target);
  if (!stats) throw await missing(target);
  return stats;
}

export async function missing(target: Target): Promise<Error> {
  // Small models start a path with the working folder's own name.
  const single = target.path.replace(/([\\/][^\\/]+)\1(?=[\\/]|$)/, '$1');
  const near =
    single !== target.path && (await statIfPresent(single))
      ? [single]
      : await nearNames(target.path);
  const hint = near.length
    ? `Did you mean ${near.join(' or ')}?`
    : 'Find it with Glob.';
  return new Error(`${target.name} does not exist. ${hint}`);
}

export async function statIfPresent(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    const code = codeOf(error);
    if (code !== 'ENOENT' && code !== 'ENOTDIR') throw error;
  }
}

/** Names like the first part of `path` that is missing. */
async function nearNames(path: string): Promise<string[]> {
  const folder = dirname(path);
  const names = await readdir(folder).catch(() => undefined);
  if (!names) return folder === path ? [] : nearNames(folder);
  const wanted = basename(path).toLowerCase();
  const stem = (name: string): string => name.replace(/(?!^)\.[^.]*$/, '');
  return names
    .map((name) => {
      const lower = name.toLowerCase();
      const bonus = stem(lower) === stem(wanted) ? 0.5 : 0;
      return { name, score: similarity(lower, wanted) + bonus };
    })
    .filter(({ score }) => score >= 0.55)
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ name }) => join(folder, name));
}
