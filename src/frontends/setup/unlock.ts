import type { Config } from '../../services/config/index.ts';
import { isLocked } from '../../services/config/missing.ts';
import { Cancelled, Prompter } from './dialog.ts';

/** Asks for the passphrase until the key opens. False if the user leaves. */
export async function unlock(config: Config): Promise<boolean> {
  try {
    await askWhile(
      () => isLocked(config),
      config,
      new Prompter(config.language()),
    );
    return true;
  } catch (error) {
    if (error instanceof Cancelled) return false;
    throw error;
  }
}

/** Asks for the passphrase again and again. Throws `Cancelled` if the user leaves. */
export async function askWhile(
  isShut: () => boolean,
  config: Config,
  dialog: Prompter,
): Promise<void> {
  while (isShut()) {
    if (config.keyring.passphrase) {
      dialog.say(
        'warn',
        'That passphrase does not open the key. If it is lost, remove "apiKey" from config.json.',
      );
    }
    config.keyring.passphrase = await dialog.secret('Passphrase');
  }
}
