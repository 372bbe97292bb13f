import { basename } from 'node:path';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { checkSmallFile, readUserText } from '../../platform/user-text.ts';
import { walkFiles } from '../../platform/walk-files.ts';
import {
  type Finding,
  findingsOf,
  untrusted,
} from '../../services/config/finding.ts';
import type { Config } from '../../services/config/index.ts';
import { entriesFor } from '../../services/permission/tool-list.ts';
import {
  type Definition,
  parseDefinition,
  shippedAgents,
} from './definition.ts';
import { agentFolders } from './folders.ts';

const MARKDOWN = /\.md$/i;
const NOT_AN_AGENT = /^(readme|claude|agents)\.md$/i;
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

/** For `minicode doctor`. `tools` are the names of those that a session has. */
export async function agentFindings(
  config: Config,
  tools: readonly string[],
): Promise<Finding[]> {
  const { agents, skipped } = await loadOwn(config);
  const absent = ({ tools: named = [] }: Definition): [string, string][] =>
    named
      .filter((rule) => !rule.tool.startsWith('mcp__'))
      .filter((rule) => !tools.some((name) => entriesFor([rule], name)[0]))
      .map(({ text }) => [
        `tool ${text}`,
        'there is no such tool, or it is not set up',
      ]);
  return [
    ...agents.flatMap((one) =>
      findingsOf('agent', one.file ?? '', one.name, {
        ...one.unused,
        ...Object.fromEntries(absent(one)),
      }),
    ),
    ...skipped.map(
      ({ path, detail }): Finding => ({
        kind: 'agent',
        path,
        taken: false,
        detail,
      }),
    ),
  ];
}

interface OwnAgents {
  agents: Definition[];
  skipped: { path: string; detail: string }[];
  /** Those of `skipped` that are broken, for a person. */
  problems: string[];
}

async function loadOwn(config: Config): Promise<OwnAgents> {
  const own: OwnAgents = { agents: [], skipped: [], problems: [] };
  for (const { path: folder, root, trusted } of agentFolders(config)) {
    if (!trusted) {
      own.skipped.push({ path: folder, detail: untrusted(root ?? '') });
      continue;
    }
    for (const path of walkFiles(folder, MARKDOWN)) {
      if (NOT_AN_AGENT.test(basename(path))) {
        own.skipped.push({ path, detail: 'it describes the folder' });
        continue;
      }
      try {
        if (root) checkLink(path, root);
        const agent = { ...(await readDefinition(path)), file: path };
        const first = own.agents.find(({ name }) => name === agent.name);
        if (!first) own.agents.push(agent);
        else
          own.skipped.push({ path, detail: `${first.file} has the same name` });
      } catch (error) {
        own.skipped.push({ path, detail: messageOf(error) });
        own.problems.push(`Skipped ${path}: ${messageOf(error)}.`);
      }
    }
  }
  return own;
}

async function readDefinition(file: string): Promise<Definition> {
  checkSmallFile(file);
  const name = basename(file).replace(MARKDOWN, '');
  return parseDefinition(name, await readUserText(file));
}

/** A cloned link could otherwise send a file of the user's to the model. */
function checkLink(file: string, root: string): void {
  const target = realPath(file);
  if (!isInside(root, target)) throw new Error('it links out of the project');
  if (!MARKDOWN.test(target))
    throw new Error('it links to a file that is not Markdown');
}
