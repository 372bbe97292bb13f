import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, UsageError } from '../../../platform/errors.ts';
import { isCarried } from '../../../platform/media.ts';
import { nameTempDir } from '../../../platform/temp.ts';
import { vaultFolder } from '../layout.ts';
import { rememberVault } from '../vaults.ts';
import {
  type KeyFile,
  openKey,
  readKeyFiles,
  type Secret,
  withEscrow,
  withPassphrase,
  writeKeyFile,
} from './key-file.ts';
import { Vault } from './vault.ts';

export class WrongPassphrase extends UsageError {}

export function openVault(dataDir: string, secret: Secret): Vault {
  const folder = vaultFolder(dataDir);
  for (const file of readKeyFiles(folder)) {
    const key = openKey(file, secret);
    if (!key) continue;
    try {
      // This mends the other copy, if it differs.
      writeKeyFile(folder, file);
    } catch {
      // A stick that cannot be written can still be read.
    }
    return start(dataDir, key, secret);
  }
  throw new WrongPassphrase(
    `That ${typeof secret === 'string' ? 'passphrase' : 'key'} does not open the vault in ${dataDir}.`,
  );
}

/** Makes an empty vault, or opens the one that another process has just made. */
export function createVault(dataDir: string, passphrase: string): Vault {
  const folder = vaultFolder(dataDir);
  const draft = `${folder}.${process.pid}.tmp`;
  const key = crypto.getRandomValues(Buffer.alloc(32));
  const file = withPassphrase({}, key, passphrase);
  try {
    mkdirSync(draft, { mode: 0o700 });
    writeKeyFile(draft, file);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!['EEXIST', 'ENOTEMPTY', 'EPERM'].includes(codeOf(error) ?? ''))
      throw error;
    return openVault(dataDir, passphrase);
  }
  return start(dataDir, key, passphrase);
}

/** Changes the ways in which a vault can be opened. Its data stays as it is. */
export function changeKeyFile(
  { folder }: Vault,
  change: (file: KeyFile) => KeyFile,
): void {
  const [file] = readKeyFiles(folder) as [KeyFile];
  writeKeyFile(folder, change(file));
}

/** Lets a team's public key open the vault. False if it could already. */
export function addEscrowKey(vault: Vault, pem: string): boolean {
  let isNew = false;
  changeKeyFile(vault, (file) => {
    const next = withEscrow(file, vault.key, pem);
    isNew = next !== file;
    return next;
  });
  return isNew;
}

function start(dataDir: string, key: Buffer, secret: Secret): Vault {
  const root = nameTempDir('vault');
  const temp = statSync(dirname(root), { throwIfNoEntry: false });
  if (temp?.dev === statSync(dataDir).dev && isCarried(dataDir)) {
    throw new UsageError(
      `The temp folder is on the same disk as the vault, where nothing may lie in clear. Set ${process.platform === 'win32' ? 'TEMP' : 'TMPDIR'} to a folder on this computer.`,
    );
  }
  const vault = new Vault(dataDir, root, key);
  if (typeof secret === 'string') vault.passphrase = secret;
  return rememberVault(vault);
}
