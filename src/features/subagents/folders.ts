import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findFile } from '../../platform/find-file.ts';
import type { Config } from '../../services/config/index.ts';

interface AgentFolder {
  path: string;
  inProject: boolean;
}

const PARENTS = ['.minicode', '.claude'];

/** The `agents` folders that exist, nearest first. */
export function agentFolders(config: Config): AgentFolder[] {
  const { project, folders, readsFiles } = config;
  const { dataDir, home } = folders;
  const ofProject = project.trusted
    ? PARENTS.map((name) => project.find(name))
    : [];
  const inHome = home ? PARENTS.map((name) => join(home, name)) : [];
  const ofUser = readsFiles ? [dataDir, ...inHome] : [];
  return [...new Set([...ofProject, ...ofUser])].flatMap((parent) => {
    const path = parent && existsSync(parent) && findFile(parent, 'agents');
    return path ? [{ path, inProject: !ofUser.includes(parent) }] : [];
  });
}
