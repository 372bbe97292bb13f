import { type Dirent, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot } from '../../platform/find-file.ts';
import { ancestors, isInside } from '../../platform/paths.ts';
import { decodeText } from '../../platform/text.ts';
import { isSecretFile } from '../../services/permission/secret-files.ts';

const LEVELS = 4;
const MOST_FOLDERS = 2000;
const MOST_BYTES = 256 * 1024;
/** Spares most names the whole test. */
const LIKELY = /^[._]|^id_|^(cred|secret)|\.(pem|key|ppk)$/i;
const EXAMPLE = /^\.env\..*(example|sample|template|dist|defaults)$/i;

export interface SecretFile {
  path: string;
  text: string;
}

/** The secret files that a project's programs may load, and their examples. */
export class SecretFiles {
  private readonly paths: Set<string>;

  constructor(cwd: string) {
    const top = repositoryRoot(cwd) ?? cwd;
    const above = ancestors(cwd).filter(
      (dir) => dir !== cwd && isInside(top, dir),
    );
    this.paths = new Set([
      join(cwd, '.env'),
      ...find([cwd], LEVELS),
      ...find(above, 1),
    ]);
  }

  /** As they are now, so that a key that the user has just pasted is known. */
  async read(): Promise<SecretFile[]> {
    const files: SecretFile[] = [];
    for (const path of this.paths) {
      if (!sizeOf(path)) continue;
      try {
        const start = await Bun.file(path).slice(0, MOST_BYTES).bytes();
        files.push({ path, text: (await decodeText(start)).text });
      } catch {
        // What minicode cannot read, its commands cannot either.
      }
    }
    return files;
  }
}

/** Nearest first, so that the limit cuts off the depths. */
function find(folders: string[], levels: number): string[] {
  const found: string[] = [];
  const queue = folders.map((folder) => ({ folder, level: 1 }));
  for (const { folder, level } of queue) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (
          LIKELY.test(name) &&
          (isSecretFile(`/${name}`) || EXAMPLE.test(name))
        )
          found.push(join(folder, name));
      } else if (
        level < levels &&
        queue.length < MOST_FOLDERS &&
        !/^(node_modules|\.git)$/.test(name)
      ) {
        queue.push({ folder: join(folder, name), level: level + 1 });
      }
    }
  }
  return found;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Nothing for what is no file, or not even a path. */
export function sizeOf(path: string): number | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
