import { dirname, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { parseJson, readSettingsText } from '../config/json-file.ts';
import { SHORTEST_PASSPHRASE } from '../config/key-storage.ts';
import { editSettings } from '../config/save.ts';
import { type Settings, settingsSchema } from '../config/schema.ts';
import { sealKey } from '../config/seal.ts';
import { keysIn, sealKeysIn } from '../config/written-keys.ts';
import type { Addition } from './additions.ts';

const CERTIFICATES = {
  caFile: 'certs/ca.pem',
  certFile: 'certs/client.pem',
  keyFile: 'certs/client-key.pem',
} as const;

export interface Baked {
  additions: Addition[];
  notes: string[];
}

type BakedValue = { path: string[]; value: string };

/** The config, with its comments, and the certificates that it names. */
export async function bakeConfig(
  file: string,
  askPassphrase?: () => Promise<string>,
): Promise<Baked> {
  const text = await readSettingsText(file);
  const settings = parseJson(text, file, settingsSchema);
  const baked: Baked = { additions: [], notes: [] };
  const changes = await carryCertificates(settings, dirname(file), baked);
  baked.additions.push({
    path: 'config.json',
    text: await guardKeys(editSettings(text, changes), baked, askPassphrase),
  });
  return baked;
}

async function carryCertificates(
  settings: Settings,
  base: string,
  baked: Baked,
): Promise<BakedValue[]> {
  const changes: BakedValue[] = [];
  for (const [key, path] of Object.entries(CERTIFICATES)) {
    const named = settings[key as keyof typeof CERTIFICATES];
    if (!named) continue;
    const source = resolve(base, named);
    if (
      (await readSettingsText(source)).includes('PRIVATE KEY') ||
      key === 'keyFile'
    )
      baked.notes.push(
        `A private key travels in ${path}: whoever has the folder can use it.`,
      );
    baked.additions.push({ path, source });
    changes.push({ path: [key], value: path });
  }
  return changes;
}

async function guardKeys(
  text: string,
  { notes }: Baked,
  askPassphrase?: () => Promise<string>,
): Promise<string> {
  const keys = keysIn(text);
  if (askPassphrase && keys.length === 0)
    throw new UsageError(
      '--seal found no "apiKey" or secret header in the config.',
    );
  for (const { path, sealed } of keys) {
    const where = `"${path.join('.')}"`;
    notes.push(
      sealed || askPassphrase
        ? `config.json holds a sealed key in ${where}. Send its passphrase separately.`
        : `config.json holds a key in ${where}, which whoever has the folder can read. "minicode pack --seal" puts it under a passphrase.`,
    );
  }
  if (!askPassphrase || keys.every(({ sealed }) => sealed)) return text;
  const passphrase = await askPassphrase();
  if (passphrase.length < SHORTEST_PASSPHRASE)
    throw new UsageError(
      `The passphrase needs at least ${SHORTEST_PASSPHRASE} characters.`,
    );
  return sealKeysIn(text, (key) => sealKey(key, passphrase));
}
