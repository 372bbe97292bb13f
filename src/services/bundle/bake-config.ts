import { dirname, resolve } from 'node:path';
import { applyEdits, type Node, parseTree } from 'jsonc-parser';
import { UsageError } from '../../platform/errors.ts';
import { parseJson, readSettingsText } from '../config/json-file.ts';
import { type Settings, settingsSchema } from '../config/schema.ts';
import { childSchema, knownKeys } from '../config/schema-walk.ts';
import { isSealed, sealKey } from '../config/seal.ts';
import type { Addition } from './additions.ts';

const CERTIFICATES = {
  caFile: 'certs/ca.pem',
  certFile: 'certs/client.pem',
  keyFile: 'certs/client-key.pem',
} as const;
const SECRET_HEADER = /auth|key|token|secret|cookie|passw|credential/i;

export interface Baked {
  additions: Addition[];
  notes: string[];
}

type Change = { keys: string[]; value: string };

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
    text: changes.reduce(rewrite, text),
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
    changes.push({ keys: [key], value: path });
  }
  return changes;
}

async function guardKeys(
  settings: Settings,
  { notes }: Baked,
  askPassphrase?: () => Promise<string>,
): Promise<Change[]> {
  const providers = Object.entries(settings.providers ?? {}).map(
    ([name, server]) => ({ at: ['providers', name], server }),
  );
  const changes: Change[] = [];
  let passphrase: string | undefined;
  for (const { at, server } of [{ at: [], server: settings }, ...providers]) {
    const exposed = (...keys: string[]): string =>
      `config.json holds a key in "${[...at, ...keys].join('.')}", which whoever has the folder can read.`;
    for (const name of Object.keys(server.headers ?? {}))
      if (SECRET_HEADER.test(name))
        notes.push(`${exposed('headers', name)} Only "apiKey" can be sealed.`);
    if (server.baseUrl && hasCredentials(new URL(server.baseUrl)))
      notes.push(exposed('baseUrl'));
    if (!server.apiKey) continue;
    const keys = [...at, 'apiKey'];
    if (!isSealed(server.apiKey)) {
      if (!askPassphrase) {
        notes.push(`${exposed('apiKey')} --seal puts it under a passphrase.`);
        continue;
      }
      passphrase ??= await askPassphrase();
      changes.push({ keys, value: sealKey(server.apiKey, passphrase) });
    }
    notes.push(
      `config.json holds a sealed key in "${keys.join('.')}". Send its passphrase separately.`,
    );
  }
  if (
    askPassphrase &&
    ![settings, ...providers.map(({ server }) => server)].some(
      ({ apiKey }) => apiKey,
    )
  )
    throw new UsageError('--seal found no "apiKey" in the config.');
  return changes;
}

function hasCredentials({ password, searchParams }: URL): boolean {
  return (
    password !== '' ||
    [...searchParams.keys()].some((name) => SECRET_HEADER.test(name))
  );
}

/** Replaces one value, however the file spells its key. */
function rewrite(text: string, { keys, value }: Change): string {
  let node: Node | undefined = parseTree(text, [], {
    allowTrailingComma: true,
  });
  let schema: Parameters<typeof knownKeys>[0] = settingsSchema;
  for (const key of keys) {
    const known = knownKeys(schema);
    const isWanted = ({ children }: Node): boolean =>
      (known?.spell(children?.[0]?.value) ?? children?.[0]?.value) === key;
    node = node?.children?.find(isWanted)?.children?.[1];
    schema = childSchema(schema, key);
  }
  if (!node)
    throw new Error(`Cannot rewrite "${keys.join('.')}" in the config.`);
  return applyEdits(text, [
    {
      offset: node.offset,
      length: node.length,
      content: JSON.stringify(value),
    },
  ]);
}
