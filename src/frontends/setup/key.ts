import { preview, type ServerChoice } from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import {
  mayTravel,
  SHORTEST_PASSPHRASE,
} from '../../services/config/key-storage.ts';
import type { ProviderSettings } from '../../services/config/schema.ts';
import { shownAddress } from '../../services/llm/address.ts';
import type { Prompter } from './dialog.ts';

/** Asks for a key. How it is stored is decided here, and nowhere else. */
export async function askKey(
  config: Config,
  dialog: Prompter,
  choice: ServerChoice,
): Promise<ServerChoice> {
  const keyless = { ...choice, settings: { ...choice.settings, apiKey: '' } };
  const { baseUrl } = preview(config, keyless).endpoint;
  const typed = await dialog.secret(
    `API key for ${shownAddress(baseUrl)}, or the name of a variable that holds it`,
  );
  // A stored key must not follow an address that comes from a variable.
  const pinned = choice.name ? { baseUrl } : {};
  const stored = await toStore(config, dialog, typed);
  return { ...choice, settings: { ...choice.settings, ...pinned, ...stored } };
}

async function toStore(
  config: Config,
  dialog: Prompter,
  typed: string,
): Promise<ProviderSettings> {
  const variable = typed.replace(/^\$/, '');
  if (/^[A-Z][A-Z\d_]*$/.test(variable) && config.env[variable]) {
    return { apiKeyEnv: variable, apiKey: '' };
  }
  if (!mayTravel(config)) return { apiKey: typed };
  const passphrase = config.keyring.passphrase ?? (await newPassphrase(dialog));
  return { apiKey: config.keyring.seal(typed, passphrase) };
}

export function newPassphrase(dialog: Prompter): Promise<string> {
  dialog.say(
    'info',
    'This folder may travel, so the key is sealed with a passphrase.',
  );
  return typeNewPassphrase(dialog);
}

export async function typeNewPassphrase(dialog: Prompter): Promise<string> {
  for (;;) {
    const first = await dialog.secret('New passphrase');
    if (first.length < SHORTEST_PASSPHRASE) {
      dialog.say('warn', `Use at least ${SHORTEST_PASSPHRASE} characters.`);
    } else if (first === (await dialog.secret('The passphrase again')))
      return first;
    else dialog.say('warn', 'The two differ.');
  }
}
