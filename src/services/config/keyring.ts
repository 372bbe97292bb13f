import { UsageError } from '../../platform/errors.ts';
import { MIN_SECRET_LENGTH } from './credentials.ts';
import { isSealed, SEALED, sealKey, unsealKey } from './seal.ts';

/** A sealed key is needed, and the passphrase is missing or wrong. */
export class Locked extends UsageError {}

/** Opens sealed keys, each once. Pass it on when the config is loaded anew. */
export class Keyring {
  /** Every key that is known, so that it can be hidden. It only grows. */
  readonly secrets: string[] = [];
  private readonly opened = new Map<string, string>();

  constructor(public passphrase: string | undefined) {}

  /** A key that is not sealed is returned as it is. */
  open(stored: string): string {
    if (!isSealed(stored)) return stored;
    const known = this.opened.get(stored);
    if (known) return known;
    if (!this.passphrase) {
      throw new Locked(
        'The API key is sealed. Set MINICODE_PASSPHRASE, start minicode in a terminal to type it, or press Unlock on the Providers page.',
      );
    }
    const key = unsealKey(stored, this.passphrase);
    if (key === undefined)
      throw new Locked('That passphrase does not open the API key.');
    this.remember(stored, key);
    return key;
  }

  /** Opens the sealed keys in every string of a JSON value. */
  openAll<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_, one) =>
      typeof one === 'string'
        ? one.replace(SEALED, (sealed) => this.open(decodeURIComponent(sealed)))
        : one,
    );
  }

  seal(key: string, passphrase: string): string {
    const sealed = sealKey(key, passphrase);
    this.passphrase = passphrase;
    this.remember(sealed, key);
    return sealed;
  }

  private remember(sealed: string, key: string): void {
    this.opened.set(sealed, key);
    if (key.length >= MIN_SECRET_LENGTH) this.secrets.push(key);
  }
}
