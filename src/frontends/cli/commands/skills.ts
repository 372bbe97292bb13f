import type { Command } from 'commander';
import {
  addSkill,
  destination,
  removeSkill,
} from '../../../features/skills/install.ts';
import { Library } from '../../../features/skills/library.ts';
import { listSkills } from '../../../features/skills/listing.ts';
import type { SkillSettings } from '../../../features/skills/sources.ts';
import { realPath } from '../../../platform/paths.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { openDataFolder } from '../../../services/config/data-folder.ts';
import { Project } from '../../../services/config/project.ts';
import { shownPath } from '../../../services/storage/vaults.ts';
import { printStoredJson } from '../stored-json.ts';

interface Flags {
  name?: string;
  project?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description('list the skills, nearest first')
    .option('--json', 'print JSON')
    .action(list);
  command
    .command('add <path>')
    .description("copy a skill's folder, or a lone SKILL.md")
    .option('--name <name>', 'give it another name')
    .option('--project', "into this project's .minicode/skills")
    .option('--json', 'print JSON')
    .action(add);
  command
    .command('remove <name>')
    .description('delete a skill that was added')
    .option('--project', "from this project's .minicode/skills")
    .option('--json', 'print JSON')
    .action(remove);
}

async function locate(): Promise<SkillSettings> {
  const { folders } = await openDataFolder(process.env);
  const project = new Project(realPath(process.cwd()), folders);
  return { folders, project, env: process.env, readsFiles: true };
}

async function list({ json }: Flags): Promise<void> {
  const library = new Library(await locate());
  if (!json) return writeOut(await listSkills(library));
  const { skills, broken } = await library.load();
  for (const { problem } of broken) writeErr(problem);
  printStoredJson(
    skills.map(({ name, description, source, file }) => ({
      name,
      description,
      kind: source.kind,
      origin: source.origin,
      path: source.embedded ? null : file,
    })),
  );
}

async function add(path: string, flags: Flags): Promise<void> {
  const setting = await locate();
  const { project, folders } = setting;
  // Adding one skill is no consent to whatever else the project brought.
  const mayTrust = folders.writable && project.awaitingTrust().length === 0;
  const into = destination(setting, Boolean(flags.project));
  const added = await addSkill(path, into, flags.name);
  if (flags.project && mayTrust) await project.setTrusted(true);
  const active = !flags.project || mayTrust || project.trusted;
  if (flags.json) return printStoredJson({ ...added, active });
  writeOut(`Added /${added.name} in ${shownPath(added.path)}`);
  if (!active) writeOut('It takes effect after: minicode trust');
}

async function remove(name: string, { project, json }: Flags): Promise<void> {
  const removed = removeSkill(
    name,
    destination(await locate(), Boolean(project)),
  );
  if (json) printStoredJson(removed);
  else writeOut(`Removed ${shownPath(removed.path)}`);
}
