import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../src/platform/errors.ts';
import { readJsonFile } from '../../src/services/config/json-file.ts';
import {
  type Settings,
  settingsSchema,
} from '../../src/services/config/schema.ts';

/** Contents by their path in the green folder. */
export type Files = Record<string, string | Uint8Array>;

const CERTIFICATES = {
  caFile: 'certs/ca.pem',
  certFile: 'certs/client.pem',
  keyFile: 'certs/client-key.pem',
} as const;

/** The validated config and the certificates that it names. */
export async function bakeConfig(path: string): Promise<Files> {
  const settings = await readJsonFile(path, settingsSchema);
  const files: Files = {};
  for (const key of ['caFile', 'certFile', 'keyFile'] as const) {
    const source = settings[key];
    if (!source) continue;
    try {
      files[CERTIFICATES[key]] = readFileSync(resolve(dirname(path), source));
    } catch (error) {
      throw new Error(`${path}: cannot read "${key}": ${messageOf(error)}`);
    }
    settings[key] = CERTIFICATES[key];
  }
  for (const key of secretsIn(settings)) {
    console.error(
      `Warning: "${key}" in ${path} can hold a key. Whoever gets this build gets it too.`,
    );
  }
  return { ...files, 'config.json': `${JSON.stringify(settings, null, 2)}\n` };
}

function secretsIn(settings: Settings): string[] {
  const servers = [
    { prefix: '', server: settings },
    ...Object.entries(settings.providers ?? {}).map(([name, server]) => ({
      prefix: `providers.${name}.`,
      server,
    })),
  ];
  const found = servers.flatMap(({ prefix, server }) => {
    const url = server.baseUrl ? new URL(server.baseUrl) : undefined;
    const { apiKey, headers } = server;
    return Object.entries({
      apiKey,
      headers,
      baseUrl: url?.password || url?.search,
    })
      .filter(([, value]) => value)
      .map(([key]) => prefix + key);
  });
  return settings.keyFile ? [...found, 'keyFile'] : found;
}
