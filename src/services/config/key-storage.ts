import { readFileSync } from 'node:fs';
import { UsageError } from '../../platform/errors.ts';
import { SHORTEST_PASSPHRASE } from '../../platform/passphrase.ts';
import { isInside } from '../../platform/paths.ts';
import { findUserFile } from '../storage/user-files.ts';
import type { Config } from './index.ts';
import { Locked } from './keyring.ts';
import { isSealed, SEALED, unsealKey } from './seal.ts';

export { SHORTEST_PASSPHRASE };

export function keyState(
  config: Config,
  key?: string,
): 'none' | 'set' | 'sealed' | 'locked' {
  if (!key) return 'none';
  if (!isSealed(key)) return 'set';
  try {
    config.keyring.open(key);
    return 'sealed';
  } catch (error) {
    if (error instanceof Locked) return 'locked';
    throw error;
  }
}

export function passphraseNeeded(config: Config): 'none' | 'new' | 'existing' {
  if (!mayTravel(config)) return 'none';
  const sealed = sealedKeys(config);
  if (sealed.length === 0) return config.keyring.passphrase ? 'none' : 'new';
  const opens = sealed.some((key) => keyState(config, key) === 'sealed');
  return opens ? 'none' : 'existing';
}

/** Whether the known passphrase opens the stick's keys, or is fit to be its first. */
export function maySealUnasked(config: Config): boolean {
  const { passphrase = '' } = config.keyring;
  return (
    passphraseNeeded(config) === 'none' &&
    (passphrase.length >= SHORTEST_PASSPHRASE || sealedKeys(config).length > 0)
  );
}

/** A wrong passphrase leaves the known one in place. */
export function unlock(config: Config, passphrase: string): void {
  if (!sealedKeys(config).some((key) => unsealKey(key, passphrase)))
    throw new UsageError('That passphrase does not open the API key.');
  config.keyring.passphrase = passphrase;
}

/** The form in which a secret is stored. */
export function storedKey(config: Config, key: string, typed = ''): string {
  if (!mayTravel(config)) return key;
  const needed = passphraseNeeded(config);
  if (needed !== 'none' && !typed) {
    throw new UsageError(
      'This folder may travel, so the key is sealed with a passphrase.',
    );
  }
  if (needed === 'existing') unlock(config, typed);
  if (needed === 'new' && typed.length < SHORTEST_PASSPHRASE) {
    throw new UsageError(
      `A passphrase has at least ${SHORTEST_PASSPHRASE} characters.`,
    );
  }
  return config.keyring.seal(key, config.keyring.passphrase ?? typed);
}

/** Whether the data folder is on the stick, where file modes mean nothing. */
export function mayTravel({ folders }: Config): boolean {
  return folders.green && isInside(folders.installDir, folders.dataDir);
}

/** The user's own settings, if they are on a stick. */
export function travellingFiles(config: Config): string[] {
  const { dataDir, writable } = config.folders;
  if (!writable || !config.readsFiles || !mayTravel(config)) return [];
  return (['config', 'mcp'] as const).flatMap(
    (name) => findUserFile(dataDir, name) ?? [],
  );
}

/** Whether there are sealed keys, and the known passphrase opens none of them. */
export function needsUnlock(config: Config): boolean {
  const sealed = sealedKeys(config);
  return (
    sealed.length > 0 &&
    sealed.every((key) => keyState(config, key) === 'locked')
  );
}

/** All are sealed with the same passphrase. */
export function filesWithKeys({ folders }: Config): string[] {
  return (['config', 'mcp', 'logins', 'connections'] as const).flatMap(
    (name) => findUserFile(folders.dataDir, name) ?? [],
  );
}

export function sealedKeys(config: Config): string[] {
  const files = config.readsFiles ? filesWithKeys(config) : [];
  const texts = [JSON.stringify(config.layers), ...files.map(asciiOf)];
  return [...new Set(texts.join().match(SEALED)?.map(decodeURIComponent))];
}

/** A sealed key is ASCII, which UTF-16 only pads with zeros. */
function asciiOf(path: string): string {
  try {
    return readFileSync(path, 'latin1').replaceAll('\0', '');
  } catch {
    return '';
  }
}
