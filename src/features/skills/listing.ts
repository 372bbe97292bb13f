import { head } from '../../platform/clip.ts';
import {
  type Finding,
  findingsOf,
  untrusted,
} from '../../services/config/finding.ts';
import { findStored } from '../../services/storage/user-files.ts';
import type { Library } from './library.ts';
import type { SkillEntry } from './sources.ts';

const DESCRIPTION_WIDTH = 100;

/** Every skill, for a person, and what was left out. */
export async function listSkills(library: Library): Promise<string> {
  const { skills, broken } = await library.load();
  const width = Math.max(0, ...skills.map(({ name }) => name.length));
  const lines = skills.map(
    ({ name, source, description }) =>
      `/${name.padEnd(width)}  ${source.origin.padEnd(7)}  ${head(description, DESCRIPTION_WIDTH)}`,
  );
  const waiting = library.setting.project
    .awaitingTrust()
    .slice(0, 1)
    .map(() => "This project's own skills wait for: minicode trust");
  return (
    [...lines, ...broken.map(({ problem }) => problem), ...waiting].join(
      '\n',
    ) || 'There are no skills.'
  );
}

/** For `minicode doctor`. `builtIn` are the names of the fixed slash commands. */
export async function skillFindings(
  library: Library,
  builtIn: readonly string[],
): Promise<Finding[]> {
  const entries = library.own();
  const { skills, broken } = await library.load(entries);
  const waiting = library.ofProjects(false);
  const ofEntry = ({ name, path, source: { kind } }: SkillEntry): Finding[] => {
    const skill = skills.find((one) => one.name === name);
    if (skill?.path === path) {
      const hidden = builtIn.includes(name) && {
        [`/${name}`]:
          'a built-in command has that name, so only the model can start it',
      };
      return findingsOf(kind, skill.file, name, { ...skill.unused, ...hidden });
    }
    const file = kind === 'skill' ? findStored(path, 'SKILL.md') : path;
    const detail = file
      ? (broken.find((one) => one.file === file)?.reason ??
        `${skill?.file} has the same name`)
      : 'it is not a folder with a SKILL.md';
    return [{ kind, path: file ?? path, taken: false, detail }];
  };
  return [
    ...entries.flatMap(ofEntry),
    ...waiting.map(({ kind, folder, root = '' }) => ({
      kind,
      path: folder,
      taken: false,
      detail: untrusted(root),
    })),
  ];
}
