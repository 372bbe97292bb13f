import { basename, join } from 'node:path';
import type { Session } from '../../agent/session.ts';
import type { ToolResult } from '../../agent/tool.ts';
import { embeddedFolder } from '../../platform/embedded.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { inClear } from '../../services/storage/vaults.ts';
import { type Library, OPENED_FOLDERS, type OpenedFolders } from './library.ts';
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
  const folder = openFolder(library, session, skill);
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

/**
 * Lets a resumed session use its skills' files again, and says which have moved.
 * They do in each run of a vault, and when a stick is mounted elsewhere.
 */
export async function reopenFolders(
  library: Library,
  session: Session,
  opened: OpenedFolders,
): Promise<string[]> {
  const entries = library
    .all()
    .filter(({ name }) => Object.hasOwn(opened, name));
  return (await library.load(entries)).skills.flatMap((skill) => {
    const [was, now] = [
      opened[skill.name],
      openFolder(library, session, skill),
    ];
    return now && now !== was
      ? `The files of /${skill.name} have moved from ${was} to ${now}`
      : [];
  });
}

function openFolder(
  library: Library,
  { log, permissions }: Session,
  skill: Skill,
): string | undefined {
  const folder = folderOf(skill);
  if (!folder) return undefined;
  const { readable } = permissions.places;
  if (!readable.includes(folder) && mayOpen(library, skill, folder))
    readable.push(folder);
  const opened = log.state<OpenedFolders>(OPENED_FOLDERS);
  if (opened?.[skill.name] !== folder)
    log.setState(OPENED_FOLDERS, { ...opened, [skill.name]: folder });
  return folder;
}

function folderOf({ path, source }: Skill): string | undefined {
  if (source.kind === 'command') return undefined;
  // Its scripts may use those of the skills beside it.
  inClear(source.folder);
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
