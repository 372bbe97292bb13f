import { type JSONPath, type ParseError, parse } from 'jsonc-parser';
import { decodeText, encodeText } from '../../platform/text.ts';
import { MIN_SECRET_LENGTH } from './credentials.ts';
import type { Config } from './index.ts';
import { readSettingsText } from './json-file.ts';
import {
  filesWithKeys,
  keyState,
  maySealUnasked,
  storedKey,
  travellingFiles,
} from './key-storage.ts';
import { SEALED, sealKey } from './seal.ts';
import { keysIn, sealKeysIn, type WrittenKey } from './written-keys.ts';

const PLACEHOLDER =
  /^(sk-)?(no[-_]key[-_]required|not[-_]needed|empty|ollama|placeholder|change-?me|x{3,}|your[-_ ][a-z_ -]+|<.+>)$/i;

interface KeyFile {
  path: string;
  text: string;
  keys: WrittenKey[];
}

/** The files that held an open key, by what became of it. */
export interface Sealing {
  sealed: string[];
  unsealed: string[];
}

/** The user's settings on a stick. A broken file is reported where it is used. */
export function keyFiles(config: Config): Promise<KeyFile[]> {
  return Promise.all(
    travellingFiles(config).map(async (path) => {
      const text = await readSettingsText(path).catch(() => '');
      return { path, text, keys: isSound(text) ? keysIn(text) : [] };
    }),
  );
}

/** Seals the keys that lie open on a stick, if its passphrase is known. */
export async function sealStick(config: Config): Promise<Sealing> {
  const files = (await keyFiles(config)).filter(({ keys }) =>
    keys.some(({ sealed, key, path }) => !sealed && !isDummy(key, path)),
  );
  const outcome: Sealing = { sealed: [], unsealed: [] };
  for (const file of files) {
    const done = maySealUnasked(config) && (await sealFile(config, file));
    outcome[done ? 'sealed' : 'unsealed'].push(file.path);
  }
  return outcome;
}

/** Before a vault ends: its sealed keys may be under a passphrase that it once had. */
export async function resealKeys(config: Config): Promise<void> {
  const { updateUserFile } = await import('../storage/user-edits.ts');
  const { keyring } = config;
  const { passphrase } = keyring;
  if (!passphrase) return;
  for (const path of filesWithKeys(config)) {
    await updateUserFile(path, async (before = new Uint8Array()) => {
      const format = await decodeText(before);
      const text = format.text.replace(SEALED, (found) => {
        const sealed = decodeURIComponent(found);
        return keyState(config, sealed) === 'sealed'
          ? sealKey(keyring.open(sealed), passphrase)
          : found;
      });
      return text === format.text ? before : encodeText(text, format);
    });
  }
}

/** False if the file cannot be written. */
async function sealFile(config: Config, { path }: KeyFile): Promise<boolean> {
  // Every start on a stick looks for open keys, and few find any.
  const { updateUserFile } = await import('../storage/user-edits.ts');
  try {
    await updateUserFile(path, async (before = new Uint8Array()) => {
      const text = await readSettingsText(path);
      if (!isSound(text)) throw new Error('It is being edited.');
      const sealed = sealKeysIn(text, (key, where) =>
        isDummy(key, where) ? key : storedKey(config, key),
      );
      return encodeText(sealed, await decodeText(before));
    });
    return true;
  } catch {
    return false;
  }
}

/** After a missing quote, what looks like a key would take its neighbours along. */
function isSound(json: string): boolean {
  const errors: ParseError[] = [];
  parse(json, errors, { allowTrailingComma: true });
  return errors.length === 0;
}

/** Such as `lm-studio`, for a local server that wants any key. */
function isDummy(key: string, path: JSONPath): boolean {
  const isModels =
    path.at(-2) !== 'env' && /^api.?key$/i.test(String(path.at(-1)));
  return PLACEHOLDER.test(key) || (isModels && key.length < MIN_SECRET_LENGTH);
}
