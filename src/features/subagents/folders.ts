import { join } from 'node:path';
import { personalClaudeFolder } from '../../platform/claude-folders.ts';
import type { Config } from '../../services/config/index.ts';
import { isStored } from '../../services/storage/blobs.ts';
import { findUserFile } from '../../services/storage/user-files.ts';

interface AgentFolder {
  path: string;
  /** For a project's: the folder that its links must stay in. */
  root?: string;
  trusted: boolean;
}

const PARENTS = ['.minicode', '.claude'];

/** The `agents` folders that exist, nearest first: up to the repository's root, then the user's. */
export function agentFolders(config: Config): AgentFolder[] {
  const { project, folders, readsFiles, env } = config;
  if (!readsFiles) return [];
  const { dataDir, home } = folders;
  const ofProjects = [project, ...project.outer().reverse()].flatMap((one) =>
    PARENTS.flatMap((name) => {
      const path = one.find(name, 'agents');
      return path ? { path, root: one.root, trusted: one.trusted } : [];
    }),
  );
  const parents = [
    dataDir,
    home && join(home, '.minicode'),
    personalClaudeFolder(home, env),
  ];
  const ofUser = [...new Set(parents)].flatMap((parent) => {
    const path = parent && isStored(parent) && findUserFile(parent, 'agents');
    return path ? { path, trusted: true } : [];
  });
  return [...ofProjects, ...ofUser];
}
