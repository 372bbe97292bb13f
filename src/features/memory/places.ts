import { realPath } from '../../platform/paths.ts';
import type { Config } from '../../services/config/index.ts';
import { dataPath, projectPath } from '../../services/storage/layout.ts';
import { projectFolder } from '../../services/store/projects.ts';
import type { MemoryScope } from './memory.ts';

export interface MemoryProject {
  cwd: string;
  projectDir: string;
}

export type MemoryFolders = Record<MemoryScope, string>;

/** A run that keeps nothing has a temporary `projectDir`, but reads the lasting one. */
export function memoryFolders(
  { folders: { dataDir, writable } }: Config,
  { cwd, projectDir }: MemoryProject,
): MemoryFolders {
  const kept = writable ? projectDir : projectFolder(realPath(dataDir), cwd);
  return {
    project: projectPath(kept, 'memory'),
    user: dataPath(dataDir, 'memory'),
  };
}
