import { existsSync } from 'node:fs';
import * as z from 'zod';
import { requireDataFolder } from '../../../platform/stored-folder.ts';
import type { Config } from '../../../services/config/index.ts';
import { readJsonFile } from '../../../services/config/json-file.ts';
import { storedKey } from '../../../services/config/key-storage.ts';
import { Locked } from '../../../services/config/keyring.ts';
import { hideSecrets } from '../../../services/mcp/logins.ts';
import { updateUserFile } from '../../../services/storage/user-edits.ts';
import { userPath } from '../../../services/storage/user-files.ts';
import { type Connection, connectionSchema } from './connection.ts';

const fileSchema = z.object({
  version: z.literal(1, 'a newer minicode wrote this file'),
  connections: z.array(connectionSchema),
});

function pathOf({ folders: { dataDir } }: Config): string {
  return userPath(dataDir, 'connections');
}

export async function readConnections(config: Config): Promise<Connection[]> {
  const path = pathOf(config);
  if (!existsSync(path)) return [];
  const { connections } = await readJsonFile(path, fileSchema);
  hideSecrets(
    config,
    connections.map(({ appSecret }) => appSecret),
  );
  return connections;
}

/** Resolves to the connections as they were saved. */
export async function updateConnections(
  config: Config,
  edit: (connections: Connection[]) => Connection[],
): Promise<Connection[]> {
  requireDataFolder(config.folders);
  let connections: Connection[] = [];
  await updateUserFile(pathOf(config), async () => {
    connections = edit(await readConnections(config));
    return `${JSON.stringify({ version: 1, connections }, null, 2)}\n`;
  });
  return connections;
}

export function storableSecret(
  config: Config,
  secret: string,
  passphrase?: string,
): string {
  hideSecrets(config, [secret]);
  return storedKey(config, secret, passphrase);
}

export function secretOf(
  { keyring }: Config,
  { appSecret }: Connection,
): string {
  if (!appSecret) throw new Error('Enter the App Secret.');
  try {
    return keyring.open(appSecret);
  } catch (error) {
    if (!(error instanceof Locked)) throw error;
    throw new Error(
      'The App Secret is sealed. Press Unlock, or set MINICODE_PASSPHRASE.',
    );
  }
}
