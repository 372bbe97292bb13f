import { head } from '../../platform/clip.ts';
import type { Library } from './library.ts';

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
