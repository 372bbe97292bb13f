import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { personalClaudeFolder } from '../../platform/claude-folders.ts';
import { findFile } from '../../platform/find-file.ts';
import type { Config } from '../../services/config/index.ts';

interface AgentFolder {
  path: string;
  inProject: boolean;
}

const PARENTS = ['.minicode', '.claude'];

/** The `agents` folders that exist, nearest first. `trusted` overrides the project's state. */
export function agentFolders(config: Config, trusted?: boolean): AgentFolder[] {
  const { project, folders, readsFiles } = config;
  const { dataDir, home } = folders;
  const ofProject =
    (trusted ?? project.trusted)
      ? PARENTS.map((name) => project.find(name))
      : [];
  const inHome = [
    home && join(home, '.minicode'),
    personalClaudeFolder(home, config.env),
  ];
  const ofUser = readsFiles ? [dataDir, ...inHome] : [];
  return [...new Set([...ofProject, ...ofUser])].flatMap((parent) => {
    const path = parent && existsSync(parent) && findFile(parent, 'agents');
    return path ? [{ path, inProject: !ofUser.includes(parent) }] : [];
  });
}
