/**
 * The one owner of the data folder. Nothing else writes there, and no other
 * file knows the names in it.
 *
 * This file lists the layout. blobs.ts reads, replaces and removes whole files;
 * records.ts keeps versioned JSON in them; journal.ts appends to a log; and
 * database.ts opens a search index, of which partial-database.ts reads a part.
 * user-files.ts finds and reads the files that people also edit by hand, and
 * user-edits.ts changes them.
 * Each is safe against other processes and against a kill.
 * If the data folder is a vault, all of them encrypt through `vault/`.
 */
import { join } from 'node:path';
import { findFile, listFolder } from '../../platform/find-file.ts';

/** People edit these, so they are found in any letter case. */
export const USER_FILES = {
  config: 'config.json',
  mcp: 'mcp.json',
  logins: 'keys.json',
  connections: 'platforms.json',
  skills: 'skills',
  commands: 'commands',
  agents: 'agents',
  workflows: 'workflows',
  plugins: 'plugins',
} as const;

const IN_DATA_FOLDER = {
  memory: 'memory',
  knowledge: 'knowledge/index.sqlite',
  bots: 'bots.json',
  botSessions: 'bot-sessions',
  connectionState: 'platforms',
  hostTrust: 'host-trust.json',
  projects: 'projects',
  audit: 'audit',
  /** In a vault: the sealed API keys that have been opened. */
  openedKeys: 'opened-keys.json',
  /** Its owner wants no vault. */
  unsealed: 'unsealed',
  /** The local model's computed state for the start that all prompts share. */
  modelState: 'model-state',
} as const;

/** Each project has a folder of its own in `projects`. */
const IN_PROJECT_FOLDER = {
  identity: 'project.json',
  trust: 'trust.json',
  approvals: 'approved.json',
  inputHistory: 'input-history.json',
  sessions: 'sessions',
  output: 'output',
  checkpoints: 'checkpoints',
  memory: 'memory',
  memoryIndex: 'memory-index',
  workflowRuns: 'workflow-runs',
  /** The local model's computed state, in a folder for each session. */
  modelState: 'model-state',
} as const;

export type UserFile = keyof typeof USER_FILES;

/** The user's instructions for every project. */
export function findUserInstructions(dataDir: string): string | undefined {
  return (
    findFile(dataDir, 'AGENT.md') ??
    findFile(dataDir, 'AGENTS.md') ??
    findFile(dataDir, '.minicode', 'AGENT.md')
  );
}

export function dataPath(
  dataDir: string,
  name: keyof typeof IN_DATA_FOLDER,
  ...below: string[]
): string {
  return join(dataDir, IN_DATA_FOLDER[name], ...below);
}

export function projectPath(
  projectDir: string,
  name: keyof typeof IN_PROJECT_FOLDER,
  ...below: string[]
): string {
  return join(projectDir, IN_PROJECT_FOLDER[name], ...below);
}

export function vaultFolder(dataDir: string): string {
  return join(dataDir, 'vault');
}

/** What lies in the data folder beside its vault. */
export function clearEntries(dataDir: string): string[] {
  return listFolder(dataDir).filter((name) => !/^vault($|\.)/.test(name));
}

/** Whether a name at the top of the data folder is one that people edit. */
export function isUsersOwn(name: string): boolean {
  return (
    name === IN_DATA_FOLDER.memory ||
    !Object.values(IN_DATA_FOLDER).some((one) => one.split('/')[0] === name)
  );
}

export function isJournal(path: string): boolean {
  return /\.(jsonl|ndjson)$/.test(path);
}

export function isDatabase(path: string): boolean {
  return path.endsWith('.sqlite');
}

/** Whether editors, commands or SQLite open this path, given from the data folder. */
export function isOpenedByOthers(path: string): boolean {
  const [top = '', , inProject = ''] = path.split('/');
  const { output, memory, memoryIndex } = IN_PROJECT_FOLDER;
  if (top === IN_DATA_FOLDER.projects)
    return [output, memory, memoryIndex].some((one) => one === inProject);
  return isUsersOwn(top) || IN_DATA_FOLDER.knowledge.startsWith(`${top}/`);
}

/** Skills and memories may be hundreds, so a vault copies them out only on request. */
export function isReadInPlace(path: string): boolean {
  const [top = '', , inProject] = path.toLowerCase().split('/');
  if (top === IN_DATA_FOLDER.projects)
    return inProject === IN_PROJECT_FOLDER.memory;
  const { skills, commands } = USER_FILES;
  return [skills, commands, IN_DATA_FOLDER.memory].some((one) => one === top);
}
