import { isCancel, password } from '@clack/prompts';
import { UsageError } from '../../platform/errors.ts';
import { locateFolders } from '../../platform/folders.ts';
import { SHORTEST_PASSPHRASE } from '../../platform/passphrase.ts';
import { writeErr } from '../../platform/stdio.ts';
import { EXIT_CODES } from '../../protocol/report.ts';
import { sealDataFolder } from '../../services/config/data-folder.ts';
import { type Config, loadConfig } from '../../services/config/index.ts';
import {
  keyState,
  passphraseNeeded,
  sealedKeys,
} from '../../services/config/key-storage.ts';
import { writeBlob } from '../../services/storage/blobs.ts';
import { dataPath } from '../../services/storage/layout.ts';
import { withRecovery } from '../../services/storage/vault/key-file.ts';
import {
  changeKeyFile,
  openVault,
  WrongPassphrase,
} from '../../services/storage/vault/open.ts';
import type { Vault } from '../../services/storage/vault/vault.ts';
import { vaultOf } from '../../services/storage/vaults.ts';
import { Cancelled, Prompter } from '../setup/dialog.ts';

const TRIES = 5;

/** The question goes to stderr, so that a subcommand's output stays clean. */
export async function unlockAtTerminal(dataDir: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      openVault(dataDir, await askSecret('Passphrase / 口令'));
      return;
    } catch (error) {
      if (!(error instanceof WrongPassphrase) || tries === TRIES) throw error;
      writeErr('That does not open the vault. The recovery key opens it too.');
    }
  }
}

/** From `variable`, or else typed twice. */
export async function newPassphraseFrom(variable: string): Promise<string> {
  const given = process.env[variable]?.trim();
  if (!given && !process.stdin.isTTY)
    throw new UsageError(
      `Set ${variable}, or use a terminal to type the passphrase.`,
    );
  const passphrase = given || (await askSecret('New passphrase'));
  if (passphrase.length < SHORTEST_PASSPHRASE)
    throw new UsageError(
      `A passphrase has at least ${SHORTEST_PASSPHRASE} characters.`,
    );
  if (!given && passphrase !== (await askSecret('The passphrase again')))
    throw new UsageError('The two passphrases differ.');
  return passphrase;
}

/** Asks whether a data folder that is carried should be a vault. */
export async function offerVault(): Promise<void> {
  const config = await loadConfig();
  const { folders, policy } = config;
  const dialog = new Prompter(config.language());
  try {
    const no = policy.requireVault
      ? 'No, keep nothing of this run'
      : 'No, store them unencrypted, and do not ask again';
    const agrees = await dialog.pick(
      'Whoever finds this folder can read your sessions and copies of your files. Encrypt them?',
      [
        { value: true, label: 'Yes, with a passphrase' },
        { value: false, label: no },
      ],
    );
    if (agrees) await sealWith(config, dialog);
    else if (!policy.requireVault)
      writeBlob(dataPath(folders.dataDir, 'unsealed'), '');
  } catch (error) {
    if (error instanceof Cancelled) process.exit(EXIT_CODES.interrupted);
    throw error;
  }
}

async function sealWith(config: Config, dialog: Prompter): Promise<void> {
  const { keyring } = config;
  const { askWhile } = await import('../setup/unlock.ts');
  const { typeNewPassphrase } = await import('../setup/key.ts');
  // Keys that are sealed already have the passphrase that is to open everything.
  await askWhile(() => passphraseNeeded(config) === 'existing', config, dialog);
  const passphrase = keyring.passphrase ?? (await typeNewPassphrase(dialog));
  const vault = await seal(passphrase);
  const wantsRecovery = await dialog.pick(
    'Make a recovery key, in case you forget the passphrase?',
    [
      { value: true, label: 'Yes, show it now' },
      { value: false, label: 'No' },
    ],
  );
  if (!wantsRecovery) return;
  await dialog.pick(`Recovery key: ${newRecoveryKey(vault)}`, [
    { value: true, label: 'I have written it down, away from this folder' },
  ]);
}

export async function seal(passphrase: string): Promise<Vault> {
  const { dataDir } = await sealDataFolder(
    locateFolders(process.env),
    passphrase,
  );
  await rememberKeys();
  return vaultOf(dataDir) as Vault;
}

/** Opens every sealed key, so that the vault has them under any later passphrase. */
export async function rememberKeys(): Promise<void> {
  // Settings that do not load must not keep a passphrase from being changed.
  const config = await loadConfig().catch(() => undefined);
  for (const key of config ? sealedKeys(config) : [])
    keyState(config as Config, key);
}

export function newRecoveryKey(vault: Vault): string {
  let text = '';
  changeKeyFile(vault, (file) => {
    const [next, key] = withRecovery(file, vault.key);
    text = key;
    return next;
  });
  return text;
}

async function askSecret(message: string): Promise<string> {
  const answer = await password({ message, output: process.stderr });
  return isCancel(answer)
    ? process.exit(EXIT_CODES.interrupted)
    : (answer ?? '').trim();
}
