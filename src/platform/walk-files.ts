import { join } from 'node:path';
import { isFolder, listFolder } from './find-file.ts';
import { realPath } from './paths.ts';

const MAX_FOLDERS = 1000;

/**
 * The files under a small folder whose names match, in a fixed order. Hidden
 * names are passed over. Links are followed, to each folder once.
 */
export function walkFiles(root: string, name: RegExp): string[] {
  const seen = new Set<string>();
  const walk = (folder: string): string[] => {
    const real = realPath(folder);
    if (seen.has(real) || seen.size >= MAX_FOLDERS) return [];
    seen.add(real);
    return listFolder(folder)
      .filter((entry) => !entry.startsWith('.'))
      .sort()
      .flatMap((entry) => {
        const path = join(folder, entry);
        if (isFolder(path)) return walk(path);
        return name.test(entry) ? path : [];
      });
  };
  return walk(root);
}
