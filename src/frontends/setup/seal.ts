import type { Config } from '../../services/config/index.ts';
import { passphraseNeeded } from '../../services/config/key-storage.ts';
import { sealStick } from '../../services/config/stick-keys.ts';
import { Cancelled, Prompter } from './dialog.ts';
import { newPassphrase } from './key.ts';
import { askWhile } from './unlock.ts';

/** Gets the stick's one passphrase, and seals with it. False if the user declines. */
export async function sealAtTerminal(config: Config): Promise<boolean> {
  const dialog = new Prompter(config.language());
  if (passphraseNeeded(config) !== 'none')
    dialog.say('info', 'To go on without a passphrase, press Esc.');
  try {
    if (passphraseNeeded(config) === 'new')
      config.keyring.passphrase = await newPassphrase(dialog);
    await askWhile(
      () => passphraseNeeded(config) === 'existing',
      config,
      dialog,
    );
  } catch (error) {
    if (error instanceof Cancelled) return false;
    throw error;
  }
  await sealStick(config);
  return true;
}
