import { type Choice, preview } from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import { shownAddress } from '../../services/llm/address.ts';
import type { Dialog } from './dialog.ts';

/** Asks for a key. How it is stored is decided here, and nowhere else. */
export async function askKey(
  config: Config,
  dialog: Dialog,
  choice: Choice,
): Promise<Choice> {
  const { baseUrl } = preview(config, choice).endpoint;
  const typed = await dialog.secret(
    `API key for ${shownAddress(baseUrl)}, or the name of a variable that holds it`,
  );
  const variable = typed.replace(/^\$/, '');
  const stored =
    /^[A-Z][A-Z\d_]*$/.test(variable) && config.env[variable]
      ? { apiKeyEnv: variable, apiKey: '' }
      : { apiKey: typed };
  // A stored key must not follow an address that comes from a variable.
  const pinned = choice.name ? { baseUrl } : {};
  return { ...choice, settings: { ...choice.settings, ...pinned, ...stored } };
}
