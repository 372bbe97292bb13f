import { dirname, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { parseJson, readSettingsText } from '../config/json-file.ts';
import { editSettings } from '../config/save.ts';
import { type Settings, settingsSchema } from '../config/schema.ts';
import { isSealed, sealKey } from '../config/seal.ts';
import { isSecretValue, SECRET_NAME } from '../config/secret-value.ts';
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

type Change = { path: string[]; value: string };

/** The config, with its comments, and the certificates that it names. */
export async function bakeConfig(
  file: string,
  askPassphrase?: () => Promise<string>,
): Promise<Baked> {
  const text = await readSettingsText(file);
  const settings = parseJson(text, file, settingsSchema);
  const baked: Baked = { additions: [], notes: [] };
  const changes = [
    ...(await carryCertificates(settings, dirname(file), baked)),
    ...(await guardKeys(settings, baked, askPassphrase)),
  ];
  baked.additions.push({
    path: 'config.json',
    text: editSettings(text, changes),
  });
  return baked;
}

async function carryCertificates(
  settings: Settings,
  base: string,
  baked: Baked,
): Promise<Change[]> {
  const changes: Change[] = [];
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
  settings: Settings,
  { notes }: Baked,
  askPassphrase?: () => Promise<string>,
): Promise<Change[]> {
  const secrets = textsIn(settings, []).filter(isSecret);
  if (askPassphrase && !secrets.some(isSealable))
    throw new UsageError(
      '--seal found no "apiKey" or secret header in the config.',
    );
  const changes: Change[] = [];
  let passphrase: string | undefined;
  for (const secret of secrets) {
    const { path, value } = secret;
    const where = `"${path.join('.')}"`;
    if (!isSealed(value) && !(askPassphrase && isSealable(secret))) {
      const cure = isSealable(secret)
        ? ' "minicode pack --seal" puts it under a passphrase.'
        : '';
      notes.push(
        `config.json holds a key in ${where}, which whoever has the folder can read.${cure}`,
      );
      continue;
    }
    if (askPassphrase && !isSealed(value)) {
      passphrase ??= await askPassphrase();
      changes.push({ path, value: sealKey(value, passphrase) });
    }
    notes.push(
      `config.json holds a sealed key in ${where}. Send its passphrase separately.`,
    );
  }
  return changes;
}

/** Every string in the settings, with the keys that lead to it. */
function textsIn(value: unknown, path: string[]): Change[] {
  if (typeof value === 'string') return value ? [{ path, value }] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, one]) =>
    textsIn(one, [...path, key]),
  );
}

function isSealable({ path }: Change): boolean {
  if (/^(headers|env)$/.test(path.at(-2) ?? '')) return true;
  return path.at(-1) === 'apiKey' && path[0] !== 'mcpServers';
}

function isSecret({ path, value }: Change): boolean {
  const [parent = '', name = ''] = ['', ...path].slice(-2);
  const url = /url$/i.test(name) && URL.parse(value);
  if (url) return hasCredentials(url);
  const named = /^(headers|env)$/.test(parent) && isSecretValue(name, value);
  return name === 'apiKey' || named;
}

function hasCredentials({ password, searchParams }: URL): boolean {
  return (
    password !== '' ||
    [...searchParams.keys()].some((name) => SECRET_NAME.test(name))
  );
}
