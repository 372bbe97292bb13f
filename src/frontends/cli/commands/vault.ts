import { createPrivateKey } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../../platform/errors.ts';
import { locateFolders, requireWritable } from '../../../platform/folders.ts';
import { isCarried } from '../../../platform/media.ts';
import { isInside, realPath } from '../../../platform/paths.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import {
  isVault,
  openDataFolder,
} from '../../../services/config/data-folder.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { resealKeys } from '../../../services/config/stick-keys.ts';
import {
  isStored,
  listStored,
  makeFolder,
  removeStored,
  writeBlob,
} from '../../../services/storage/blobs.ts';
import {
  clearEntries,
  dataPath,
  isOpenedByOthers,
  isUsersOwn,
  vaultFolder,
} from '../../../services/storage/layout.ts';
import {
  readKeyFiles,
  withPassphrase,
} from '../../../services/storage/vault/key-file.ts';
import {
  changeKeyFile,
  openVault,
} from '../../../services/storage/vault/open.ts';
import {
  exportFiles,
  requireUnused,
  unsealVault,
} from '../../../services/storage/vault/seal.ts';
import type { Vault } from '../../../services/storage/vault/vault.ts';
import { inClear, openedVault } from '../../../services/storage/vaults.ts';
import { printJson } from '../../print/output.ts';
import {
  newPassphraseFrom,
  newRecoveryKey,
  rememberKeys,
  seal,
  unlockAtTerminal,
} from '../vault-prompts.ts';

export function define(command: Command): void {
  command
    .command('status', { isDefault: true })
    .description('say whether the data folder is encrypted')
    .option('--json', 'print JSON')
    .action(status);
  command
    .command('seal')
    .description('encrypt the data folder, with all that it holds')
    .action(sealFolder);
  command
    .command('unseal')
    .description('store it in clear again')
    .action(unseal);
  command
    .command('passphrase')
    .description(
      'change the passphrase, to MINICODE_NEW_PASSPHRASE or a typed one',
    )
    .option('--escrow <file>', "open the vault with the team's private key")
    .action(changePassphrase);
  command
    .command('recovery-key')
    .description('print a new recovery key, which replaces any earlier one')
    .action(async () => writeOut(newRecoveryKey(await open())));
  command
    .command('edit [path]')
    .description('open config.json, or another file of yours, in your editor')
    .action(edit);
  command
    .command('export <dir> [path]')
    .description('write the vault, or a part of it, in clear into a new folder')
    .action(exportTo);
}

function status({ json }: { json?: true }): void {
  const { dataDir } = locateFolders(process.env, { ephemeral: true });
  const sealed = isVault(dataDir);
  const [keys] = sealed ? readKeyFiles(vaultFolder(dataDir)) : [];
  const facts = {
    folder: dataDir,
    sealed,
    carried: isCarried(dataDir),
    recoveryKey: keys?.recovery !== undefined,
    escrowKeys: Object.keys(keys?.escrow ?? {}),
    clear: clearEntries(dataDir),
  };
  if (json) printJson(facts);
  else if (!sealed)
    writeOut(`${dataDir} is not encrypted. "minicode vault seal" encrypts it.`);
  else {
    writeOut(`${dataDir} is sealed.`);
    writeOut(`Recovery key: ${facts.recoveryKey ? 'yes' : 'none'}`);
    writeOut(`Escrow key: ${facts.escrowKeys.join(', ') || 'none'}`);
    if (facts.clear.length > 0)
      writeOut(
        `In clear until the vault is next opened: ${facts.clear.join(', ')}`,
      );
  }
  // A script can test a passphrase this way.
  const passphrase = process.env.MINICODE_PASSPHRASE;
  if (sealed && passphrase && !json) openVault(dataDir, passphrase);
}

async function open({ ephemeral = false } = {}): Promise<Vault> {
  const { dataDir } = locateFolders(process.env, { ephemeral });
  if (!isVault(dataDir))
    throw new UsageError(
      `${dataDir} is no vault. "minicode vault seal" makes it one.`,
    );
  const mayAsk = !process.env.MINICODE_PASSPHRASE && process.stdin.isTTY;
  if (mayAsk && !openedVault(dataDir)) await unlockAtTerminal(dataDir);
  const { folders } = await openDataFolder(process.env, { ephemeral });
  if (!ephemeral) requireWritable(folders);
  return openedVault(dataDir) as Vault;
}

async function sealFolder(): Promise<void> {
  const folders = locateFolders(process.env);
  requireWritable(folders);
  const vault = isVault(folders.dataDir)
    ? await open()
    : await seal(await newPassphraseFrom('MINICODE_PASSPHRASE'));
  const left = clearEntries(vault.dataDir);
  if (left.length > 0) throw new Error(`Still in clear: ${left.join(', ')}`);
  writeOut(
    `${vault.dataDir} is sealed. Without the passphrase nothing can be read, so consider: minicode vault recovery-key`,
  );
}

async function unseal(): Promise<void> {
  const vault = await open();
  const config = await loadConfig();
  if (config.policy.requireVault)
    throw new UsageError('The policy requires the vault, so it stays sealed.');
  requireUnused(vault);
  await resealKeys(config);
  removeStored(dataPath(vault.root, 'openedKeys'));
  writeBlob(dataPath(vault.root, 'unsealed'), '');
  const { damaged, kept } = unsealVault(vault);
  report(damaged);
  if (kept) writeErr(`What is left of them is in ${kept}.`);
  writeOut(`${vault.dataDir} is in clear again.`);
}

async function changePassphrase({
  escrow,
}: {
  escrow?: string;
}): Promise<void> {
  if (escrow) {
    const { dataDir } = locateFolders(process.env);
    openVault(dataDir, privateKeyIn(escrow));
  }
  const vault = await open();
  await rememberKeys();
  const passphrase = await newPassphraseFrom('MINICODE_NEW_PASSPHRASE');
  changeKeyFile(vault, (file) => withPassphrase(file, vault.key, passphrase));
  writeOut('The passphrase is changed.');
}

function privateKeyIn(file: string): ReturnType<typeof createPrivateKey> {
  try {
    return createPrivateKey(readFileSync(file));
  } catch (error) {
    throw new UsageError(
      `${file} is not an unencrypted private key in PEM: ${messageOf(error)}`,
    );
  }
}

async function edit(name = 'config.json'): Promise<void> {
  const vault = await open();
  const path = pathIn(vault, name);
  if (path !== vault.root && !isOpenedByOthers(vault.nameOf(path)))
    throw new UsageError(
      `${name} is minicode's own. "minicode vault export" shows it.`,
    );
  const shown =
    path === vault.root
      ? listStored(path)
          .filter(isUsersOwn)
          .map((one) => join(path, one))
      : [path];
  vault.copies.makeFolder(path === vault.root ? path : dirname(path));
  shown.forEach(inClear);
  const { runEditor } = await import('../../tui/input/external-editor.ts');
  const { editor, code } = await runEditor(path, process.env);
  for (const gone of vault.copies.removed()) removeStored(gone);
  vault.copies.saveEdits();
  if (code !== 0) throw new Error(`${editor} ended with code ${code}.`);
}

async function exportTo(dir: string, name = ''): Promise<void> {
  const vault = await open({ ephemeral: true });
  const path = pathIn(vault, name);
  const target = realPath(resolve(dir));
  if (!isStored(path)) throw new UsageError(`The vault has no ${name}.`);
  if (existsSync(target))
    throw new UsageError(`${target} exists. Name a new folder.`);
  if (isInside(realPath(vault.dataDir), target))
    throw new UsageError('Name a folder outside the data folder.');
  makeFolder(target);
  report(
    exportFiles(vault, path, name ? join(target, basename(path)) : target),
  );
  writeOut(`Exported to ${target}, in clear.`);
}

function pathIn({ root }: Vault, name: string): string {
  const path = join(root, name.replace(/^vault:/, '')).replace(/[\\/]$/, '');
  if (isInside(root, path)) return path;
  throw new UsageError(`${name} is not in the data folder.`);
}

function report(damaged: string[]): void {
  if (damaged.length === 0) return;
  writeErr(`Damaged, and left out: ${damaged.join(', ')}`);
  process.exitCode = 1;
}
