import type { Extension } from '../agent/extension.ts';
import type { Session } from '../agent/session.ts';
import { Toolbox } from '../agent/toolbox.ts';
import { UsageError } from '../platform/errors.ts';
import { isAbout, parseRule } from '../services/permission/rule.ts';

/** The features' tools, or those of them that `names` picks. */
export function createToolbox(
  extensions: readonly Extension[],
  names: readonly string[] | undefined,
  session: () => Session,
): Toolbox {
  const picks = names?.map(parseRule);
  const picked = ({ name }: { name: string }): boolean =>
    picks?.some((pick) => isAbout(pick, name)) ?? true;
  const fixed = extensions.flatMap(({ tools }) => tools ?? []);
  const unknown = picks?.find(
    (pick) =>
      !pick.tool.startsWith('mcp__') &&
      !fixed.some(({ name, companions = [] }) =>
        [name, ...companions].some((one) => isAbout(pick, one)),
      ),
  );
  if (unknown) {
    const known = fixed.map(({ name }) => name).join(', ');
    throw new UsageError(
      `There is no tool "${unknown.text}". The tools are: ${known}.`,
    );
  }
  const companions = fixed
    .filter(picked)
    .flatMap((tool) => tool.companions ?? []);
  return new Toolbox({
    fixed: fixed.filter(picked),
    later: () =>
      extensions
        .flatMap((one) => one.laterTools?.(session()) ?? [])
        .filter((tool) => picked(tool) || companions.includes(tool.name)),
    hides: (name) =>
      session().permissions.hides(name) ||
      (!picks && extensions.some((one) => one.hidesTool?.(name, session()))),
  });
}
