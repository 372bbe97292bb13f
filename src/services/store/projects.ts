import { join } from 'node:path';

/** The folder that holds what minicode stores about the project at `cwd`. */
export function projectFolder(stateDir: string, cwd: string): string {
  return join(stateDir, 'projects', Bun.SHA256.hash(cwd, 'hex').slice(0, 16));
}
