import { basename, join } from 'node:path';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { listFolder } from '../../platform/find-file.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { checkSmallFile, readUserText } from '../../platform/user-text.ts';
import type { Config } from '../../services/config/index.ts';
import {
  type Definition,
  parseDefinition,
  shippedAgents,
} from './definition.ts';
import { agentFolders } from './folders.ts';

const MARKDOWN = /\.md$/i;
const CLAUDE_NAMES = [
  ['explore', 'explorer'],
  ['general-purpose', 'general'],
] as const;

/** For the system prompt. Tells the user of broken files. */
export async function introduceAgents(
  config: Config,
  session: Session,
): Promise<string | undefined> {
  const { agents, problems } = await loadOwn(config);
  for (const problem of problems) session.notify('warning', problem);
  const lines = agents.map((one) => `- ${one.name}: ${one.description}`);
  return lines.length > 0
    ? `The user's sub-agents, for Task's subagent_type:\n${lines.join('\n')}`
    : undefined;
}

/** Reads the files again, so edits need no restart. */
export async function findAgent(
  config: Config,
  given: string,
): Promise<Definition> {
  const { agents, problems } = await loadOwn(config);
  const all = [...agents, ...shippedAgents()];
  const wanted = given.trim().toLowerCase() || 'general';
  const alias = new Map<string, string>(CLAUDE_NAMES).get(wanted);
  const found =
    all.find(({ name }) => name === wanted) ??
    all.find(({ name }) => name === alias);
  if (found) return found;
  const names = [...new Set(all.map(({ name }) => name))].join(', ');
  const unknown = `There is no sub-agent "${given}". The types are: ${names}.`;
  throw new Error([unknown, ...problems].join('\n'));
}

async function loadOwn(
  config: Config,
): Promise<{ agents: Definition[]; problems: string[] }> {
  const agents = new Map<string, Definition>();
  const problems: string[] = [];
  for (const { path, inProject } of agentFolders(config)) {
    for (const name of listFolder(path).sort()) {
      if (name.startsWith('.') || !MARKDOWN.test(name)) continue;
      const file = join(path, name);
      try {
        if (inProject) checkLink(file, config.project.root);
        const agent = await readDefinition(file);
        if (!agents.has(agent.name)) agents.set(agent.name, agent);
      } catch (error) {
        problems.push(`Skipped ${file}: ${messageOf(error)}.`);
      }
    }
  }
  return { agents: [...agents.values()], problems };
}

async function readDefinition(file: string): Promise<Definition> {
  checkSmallFile(file);
  const name = basename(file).replace(MARKDOWN, '');
  return parseDefinition(name, await readUserText(file));
}

/** A cloned link could otherwise send a file of the user's to the model. */
function checkLink(file: string, root: string): void {
  if (!isInside(root, realPath(file)))
    throw new Error('it links out of the project');
}
