import type { Host } from '../../platform/host.ts';
import { isSecretValue } from '../secrets/settings.ts';
import { MIN_SECRET_LENGTH, withoutSecrets } from './credentials.ts';
import type { Config } from './index.ts';

/**
 * The host as commands and hooks see it, with the `env` of Claude Code's trusted
 * settings. minicode itself never does, so a file cannot redirect its requests.
 */
export function withSettingsEnv(host: Host, { layers, keyring }: Config): Host {
  const given = layers.flatMap(({ env }) => Object.entries(env ?? {}));
  if (given.length === 0) return host;
  for (const [name, value] of given) {
    const isSecret =
      value.length >= MIN_SECRET_LENGTH && isSecretValue(name, value);
    if (isSecret && !keyring.secrets.includes(value))
      keyring.secrets.push(value);
  }
  const added = withoutSecrets(layers, Object.fromEntries(given));
  return { ...host, commandEnv: { ...host.commandEnv, ...added } };
}
