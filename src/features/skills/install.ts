import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { findFile, placeFile } from '../../platform/find-file.ts';
import { requireWritable } from '../../platform/folders.ts';
import { fieldText, parseFrontMatter } from '../../platform/front-matter.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { checkSmallFile, readUserText } from '../../platform/user-text.ts';
import { removeStored } from '../../services/storage/blobs.ts';
import { installFolder } from '../../services/storage/user-edits.ts';
import { userPath } from '../../services/storage/user-files.ts';
import { parseSkill } from './skill.ts';
import { entriesOf, type SkillSettings, type SkillSource } from './sources.ts';

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;
const MAX_FILES = 5000;

export interface Placed {
  name: string;
  path: string;
}

/** The folder that `add` and `remove` work on. */
export function destination(
  { folders, project }: SkillSettings,
  inProject: boolean,
): SkillSource {
  if (!inProject) {
    requireWritable(folders);
    const folder = userPath(folders.dataDir, 'skills');
    return { folder, kind: 'skill', origin: 'user' };
  }
  const folder = placeFile(project.root, '.minicode', 'skills');
  if (!isInside(project.root, realPath(folder)))
    throw new UsageError(`${folder} links out of the project.`);
  return { folder, kind: 'skill', origin: 'project' };
}

/** Copies a skill's folder, or a lone file. It never replaces a skill. */
export async function addSkill(
  given: string,
  source: SkillSource,
  chosenName: string | undefined,
): Promise<Placed> {
  const from = resolve(given);
  if (!existsSync(from)) throw new UsageError(`There is no ${from}.`);
  const whole = statSync(from).isDirectory();
  const file = whole ? findFile(from, 'SKILL.md') : from;
  if (!file) throw new UsageError(`${from} has no SKILL.md.`);
  const ownName = await checkedName(file, source);
  const name = (chosenName ?? ownName).toLowerCase();
  if (!NAME.test(name)) {
    throw new UsageError(
      `"${name}" cannot name a skill. Give --name, with up to 64 letters, digits and hyphens.`,
    );
  }
  const path = join(source.folder, name);
  if (entriesOf(source).some((entry) => entry.name === name))
    throw new UsageError(`${path} exists. Remove it first, or give --name.`);
  const files = whole ? filesOf(from) : new Map([['SKILL.md', file]]);
  installFolder(path, files);
  return { name, path };
}

export function removeSkill(given: string, source: SkillSource): Placed {
  const entry = entriesOf(source).find(
    ({ name }) => name === given.toLowerCase(),
  );
  if (!entry)
    throw new UsageError(`There is no skill "${given}" in ${source.folder}.`);
  removeStored(entry.path);
  return { name: entry.name, path: entry.path };
}

/** What a skill calls itself. Throws if it would not load. */
async function checkedName(file: string, source: SkillSource): Promise<string> {
  try {
    checkSmallFile(file);
    const text = await readUserText(file);
    const path = dirname(file);
    const name = fieldText(parseFrontMatter(text).fields.name);
    parseSkill({ name, path, source }, file, text);
    return (name || basename(path)).replaceAll(' ', '-');
  } catch (error) {
    throw new UsageError(`Cannot add ${file}: ${messageOf(error)}.`);
  }
}

/** Real files by relative path. */
function filesOf(root: string): Map<string, string> {
  const realRoot = realPath(root);
  const files = new Map<string, string>();
  let seen = 0;
  const walk = (folder: string): void => {
    for (const name of readdirSync(folder)) {
      if (name === '.git') continue;
      if (++seen > MAX_FILES)
        throw new UsageError(`${root} has over ${MAX_FILES} files.`);
      const path = join(folder, name);
      const real = realPath(path);
      if (!isInside(realRoot, real))
        throw new UsageError(`${path} links out of the skill.`);
      const stats = statSync(real, { throwIfNoEntry: false });
      if (stats?.isFile()) files.set(relative(root, path), real);
      else if (stats?.isDirectory() && !isInside(real, realPath(folder)))
        walk(path);
    }
  };
  walk(root);
  return files;
}
