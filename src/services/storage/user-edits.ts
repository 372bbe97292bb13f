import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { type FileEdit, updateFile } from '../../platform/safe-write.ts';
import { makeFolder } from './blobs.ts';
import { inClear, vaultOf } from './vaults.ts';

/**
 * Changes a file that its user may have open in an editor, or may have linked
 * to from elsewhere. `edit` runs again if the file changes meanwhile.
 */
export async function updateUserFile(
  path: string,
  edit: FileEdit,
): Promise<void> {
  makeFolder(dirname(path));
  const vault = vaultOf(path);
  if (!vault) return updateFile(path, edit, { mode: 0o600 });
  const refreshCopy = (): void => {
    if (vault.copies.covers(path)) vault.copies.refresh(path);
  };
  vault.copies.saveEdits(path);
  await updateFile(
    vault.fileOf(path),
    async (sealed) => {
      // An edit may look at the clear copy.
      refreshCopy();
      const after = await edit(sealed && vault.open(path, Buffer.from(sealed)));
      return Buffer.concat([...vault.seal(path, after)]);
    },
    { mode: 0o600 },
  );
  refreshCopy();
}

/** Makes `folder` of `files`, by relative path. Others see all of it, or none. */
export function installFolder(
  folder: string,
  files: Map<string, string>,
): void {
  mkdirSync(dirname(folder), { recursive: true });
  const staging = mkdtempSync(join(dirname(folder), '.adding-'));
  try {
    for (const [name, from] of files) {
      const to = join(staging, 'new', name);
      mkdirSync(dirname(to), { recursive: true });
      copyFileSync(from, to);
    }
    renameSync(join(staging, 'new'), folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  inClear(folder);
}
