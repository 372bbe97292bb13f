import { presetForUrl, presets } from '../llm/presets.ts';
import type { Config } from './index.ts';
import { Locked } from './keyring.ts';
import { chooseServer, providerEntry } from './server.ts';

/**
 * Whether the chosen server is known to want a key that nothing supplies: it is
 * a vendor's, or its settings name an unset variable or leave the key blank.
 */
export function needsKey(config: Config): boolean {
  const { layers, env } = config;
  const { apiKey, headers, baseUrl, preset = '' } = config.endpoint();
  if (apiKey || headers) return false;
  if (presetForUrl(baseUrl) && !presets[preset]?.local) return true;
  const { provider } = chooseServer(layers, env);
  return layers.some(({ settings }, index) => {
    const upToHere = layers.slice(0, index + 1);
    const holders = [
      providerEntry(upToHere, provider ?? ''),
      chooseServer(upToHere, env).baseUrl === baseUrl ? settings : {},
    ];
    return holders.some((one) => one.apiKeyEnv || one.apiKey === '');
  });
}

/** Whether the chosen server's key is sealed, and no known passphrase opens it. */
export function isLocked(config: Config): boolean {
  try {
    config.endpoint();
    return false;
  } catch (error) {
    return error instanceof Locked;
  }
}
