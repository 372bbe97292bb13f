import { rmSync } from 'node:fs';
import { removeIfKilled } from '../if-killed.ts';
import { makeTempDir } from '../temp.ts';

/** The temp folder that holds all of a sandbox's own files. It goes even if minicode is killed. */
export function makeBaseFolder(): { path: string; remove(): void } {
  const path = makeTempDir('sandbox');
  const files = [path, `${path}.owner`];
  const callOff = removeIfKilled(...files);
  const removeAll = (): void => {
    for (const file of files) rmSync(file, { recursive: true, force: true });
  };
  return {
    path,
    remove() {
      try {
        removeAll();
      } catch {
        // Go leaves its modules in folders that are not writable.
        Bun.spawnSync(['/bin/chmod', '-R', 'u+rwx', path], { env: {} });
        removeAll();
      }
      callOff();
    },
  };
}
