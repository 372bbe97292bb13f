import { basename, join } from 'node:path';
import type { Session } from '../../agent/session.ts';
import type { ToolResult } from '../../agent/tool.ts';
import { embeddedFolder } from '../../platform/embedded.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import type { Library } from './library.ts';
import type { Skill } from './skill.ts';
import { projectSources } from './sources.ts';

const PLACEHOLDER =
  /\$ARGUMENTS(?:\[(\d+)\]|\b)|\$([1-9])(?!\d)|\$\{CLAUDE_SKILL_DIR\}/g;
const INLINE_COMMAND = /(?:^|\s)!`[^`\n]+`/;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;

/** What the Skill tool answers. */
export async function answerCall(
  library: Library,
  session: Session,
  name: string,
  args: string,
): Promise<string | ToolResult> {
  const skill = await library.find(name);
  if (skill?.forModel) {
    const text = openSkill(library, session, skill, args);
    return { content: [{ type: 'text', text, lasting: true }] };
  }
  if (skill) throw new Error(`Only the user can start /${skill.name}.`);
  const list = (await library.load()).skills
    .filter(({ forModel }) => forModel)
    .map((one) => `- ${one.name}: ${one.description}`)
    .join('\n');
  if (name) throw new Error(`There is no skill "${name}". There are:\n${list}`);
  return list || 'There are no skills.';
}

/** The text for the model. From now on it may read the skill's files. */
export function openSkill(
  library: Library,
  session: Session,
  skill: Skill,
  args: string,
): string {
  const folder = folderOf(skill);
  const { readable } = session.permissions.places;
  if (folder && !readable.includes(folder) && mayOpen(library, skill, folder))
    readable.push(folder);
  return [
    `Follow these instructions for /${skill.name}.`,
    folder && `Paths to the skill's own files start at ${folder}`,
    INLINE_COMMAND.test(skill.body) &&
      'Each !`command` below has not been run: run it with Bash first, and use its output.',
    `\n${fill(skill, args, folder)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function folderOf({ path, source }: Skill): string | undefined {
  if (source.kind === 'command') return undefined;
  const extracted = source.embedded && embeddedFolder('skills');
  return realPath(extracted ? join(extracted, basename(path)) : path);
}

/** A project's link opens nothing but another of its skills. */
function mayOpen(library: Library, skill: Skill, folder: string): boolean {
  return (
    skill.source.origin !== 'project' ||
    projectSources(library.setting).some((one) => isInside(one.folder, folder))
  );
}

/** In one pass, so that an argument is never taken for a placeholder. */
function fill(skill: Skill, args: string, folder: string | undefined): string {
  const words = [...args.matchAll(WORD)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  // In most skills `$1` belongs to a shell example.
  const numbered = skill.source.kind === 'command' || skill.hint !== '';
  let placed = false;
  const body = skill.body.replace(
    PLACEHOLDER,
    (found, index?: string, position?: string) => {
      if (found.startsWith('${')) return folder ?? found;
      if (position && !numbered) return found;
      placed = true;
      if (position) return words[Number(position) - 1] ?? '';
      return index ? (words[Number(index)] ?? '') : args;
    },
  );
  return args && !placed ? `${body}\n\nArguments: ${args}` : body;
}
