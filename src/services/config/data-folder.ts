import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { findFile } from '../../platform/find-file.ts';
import { type Folders, locateFolders } from '../../platform/folders.ts';
import type { Environment } from '../../platform/host.ts';
import { isCarried } from '../../platform/media.ts';
import { clearEntries, dataPath, vaultFolder } from '../storage/layout.ts';
import type { Vault } from '../storage/vault/vault.ts';
import { noteClearFolder, openedVault } from '../storage/vaults.ts';
import { Locked } from './keyring.ts';
import { loadPolicy, type Policy } from './policy.ts';
import { SEALED, unsealKey } from './seal.ts';

export function isVault(dataDir: string): boolean {
  return existsSync(vaultFolder(dataDir));
}

/** Whether a person should be asked to make the data folder a vault. */
export function wantsVault(folders: Folders, policy: Policy): boolean {
  const { dataDir, vault, writable, needsVault } = folders;
  if (vault || !(writable || needsVault)) return false;
  if (policy.requireVault) return true;
  return (
    isGreenData(folders) &&
    !existsSync(dataPath(dataDir, 'unsealed')) &&
    isCarried(dataDir)
  );
}

/** Finds the data folder, and opens or makes its vault where it needs one. */
export async function openDataFolder(
  env: Environment,
  { ephemeral = false } = {},
): Promise<{ folders: Folders; policy: Policy }> {
  const folders = locateFolders(env, { ephemeral });
  const policy = await loadPolicy(folders);
  const { dataDir, writable } = folders;
  const passphrase = env.MINICODE_PASSPHRASE?.trim();
  if (isVault(dataDir)) {
    const vault = openedVault(dataDir) ?? (await unlock(dataDir, passphrase));
    return { folders: await withVault(folders, vault), policy };
  }
  noteClearFolder(dataDir);
  const isNew =
    writable && isGreenData(folders) && clearEntries(dataDir).length === 0;
  if (!isNew && !(writable && policy.requireVault)) return { folders, policy };
  if (passphrase) {
    requireTeamPassphrase(folders, passphrase);
    return { folders: await sealDataFolder(folders, passphrase), policy };
  }
  if (!wantsVault(folders, policy)) return { folders, policy };
  return { folders: { ...folders, writable: false, needsVault: true }, policy };
}

/** Makes the data folder a vault, with all that it holds. */
export async function sealDataFolder(
  folders: Folders,
  passphrase: string,
): Promise<Folders> {
  const { createVault } = await import('../storage/vault/open.ts');
  const { requireSealable } = await import('../storage/vault/seal.ts');
  const { removeStored } = await import('../storage/blobs.ts');
  const { dataDir } = folders;
  requireSealable(dataDir);
  const vault = createVault(dataDir, passphrase);
  removeStored(dataPath(dataDir, 'unsealed'));
  return withVault(folders, vault);
}

async function unlock(
  dataDir: string,
  passphrase: string | undefined,
): Promise<Vault> {
  if (!passphrase) {
    throw new Locked(
      `${dataDir} is a vault. Set MINICODE_PASSPHRASE, or start minicode in a terminal to type the passphrase.`,
    );
  }
  const { openVault } = await import('../storage/vault/open.ts');
  return openVault(dataDir, passphrase);
}

async function withVault(folders: Folders, vault: Vault): Promise<Folders> {
  if (folders.writable && !vault.writable) {
    vault.writable = true;
    if (clearEntries(vault.dataDir).length > 0)
      await (await import('../storage/vault/seal.ts')).sealClearFiles(vault);
    await addEscrow(folders, vault);
  }
  vault.copies.syncAll();
  return { ...folders, dataDir: vault.root, vault: vault.dataDir };
}

async function addEscrow(folders: Folders, vault: Vault): Promise<void> {
  const file = folders.green && findFile(folders.installDir, 'escrow.pub');
  if (!file) return;
  const { addEscrowKey } = await import('../storage/vault/open.ts');
  try {
    if (addEscrowKey(vault, readFileSync(file, 'utf8')))
      vault.report(`Whoever holds the key to ${file} can open this vault too.`);
  } catch (error) {
    throw new UsageError(
      `Cannot use the escrow key ${file}: ${messageOf(error)}`,
    );
  }
}

/** A mistyped passphrase must not become the vault's. */
function requireTeamPassphrase(folders: Folders, passphrase: string): void {
  const baked = folders.green && findFile(folders.installDir, 'config.json');
  const [sealed] = (baked && readFileSync(baked, 'utf8').match(SEALED)) || [];
  if (sealed && !unsealKey(decodeURIComponent(sealed), passphrase))
    throw new Locked('That passphrase does not open the API key.');
}

function isGreenData({ green, installDir, dataDir }: Folders): boolean {
  return green && dataDir === join(installDir, 'data');
}
