import { basename, join } from 'node:path';
import type { Session } from '../../agent/session.ts';
import type { ToolResult } from '../../agent/tool.ts';
import { embeddedFolder } from '../../platform/embedded.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import type { Library } from './library.ts';
import { fillPlaceholders } from './placeholders.ts';
import type { Skill } from './skill.ts';

const INLINE_COMMAND = /(?:^|\s)!`[^`\n]+`/;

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
  if (skill.unused.hooks)
    session.notify(
      'warning',
      `The hooks of /${skill.name} do not run: ${skill.unused.hooks}.`,
    );
  if (skill.disallowed.length > 0) library.restricting(session).add(skill);
  return [
    `Follow these instructions for /${skill.name}.`,
    folder && `Paths to the skill's own files start at ${folder}`,
    INLINE_COMMAND.test(skill.body) &&
      'Each !`command` below has not been run: run it with Bash first, and use its output.',
    `\n${fillPlaceholders(skill, args, {
      CLAUDE_SKILL_DIR: folder,
      CLAUDE_PROJECT_DIR: skill.source.root ?? library.setting.project.root,
      CLAUDE_SESSION_ID: session.id,
    })}`,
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
    library.ofProjects(true).some((one) => isInside(one.folder, folder))
  );
}
