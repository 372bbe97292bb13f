import { writeFileSafely } from '../../platform/safe-write.ts';
import { MIN_SECRET_LENGTH } from './credentials.ts';
import type { Config } from './index.ts';
import { readSettingsText } from './json-file.ts';
import { passphraseNeeded, storedKey, travellingFiles } from './key-storage.ts';
import { keysIn, sealKeysIn, type WrittenKey } from './written-keys.ts';

export interface KeyFile {
  path: string;
  text: string;
  keys: WrittenKey[];
}

/** The user's settings on a stick. A broken file is reported where it is used. */
export function keyFiles(config: Config): Promise<KeyFile[]> {
  return Promise.all(
    travellingFiles(config).map(async (path) => {
      const text = await readSettingsText(path).catch(() => '');
      return { path, text, keys: keysIn(text) };
    }),
  );
}

export function hasPlainKey({ keys }: KeyFile): boolean {
  return keys.some((one) => !one.sealed && !isDummy(one));
}

/** Such as `ollama`, for a local server that wants any key. */
function isDummy({ path, key }: WrittenKey): boolean {
  return (
    path.at(-2) !== 'env' &&
    /^api.?key$/i.test(String(path.at(-1))) &&
    key.length < MIN_SECRET_LENGTH
  );
}

/**
 * Seals the keys that lie open on a stick, however they got there. Resolves to
 * the files that still hold one: without the passphrase, all of them.
 */
export async function sealStick(config: Config): Promise<string[]> {
  const files = (await keyFiles(config)).filter(hasPlainKey);
  const left: string[] = [];
  for (const { path, text } of files) {
    if (passphraseNeeded(config) !== 'none') left.push(path);
    else {
      const sealed = sealKeysIn(text, (key) => storedKey(config, key));
      await writeFileSafely(path, sealed, { mode: 0o600 }).catch(() =>
        left.push(path),
      );
    }
  }
  return left;
}
