import type { Config } from '../../services/config/index.ts';
import { isLocked } from '../../services/config/missing.ts';
import { Cancelled, Dialog } from './dialog.ts';

/** Asks for the passphrase until the key opens. False if the user leaves. */
export async function unlock(config: Config): Promise<boolean> {
  const dialog = new Dialog(config.language());
  try {
    while (isLocked(config)) {
      if (config.keyring.passphrase) {
        dialog.say(
          'warn',
          'That passphrase does not open the key. If it is lost, remove "apiKey" from config.json.',
        );
      }
      config.keyring.passphrase = await dialog.secret('Passphrase');
    }
    return true;
  } catch (error) {
    if (error instanceof Cancelled) return false;
    throw error;
  }
}
