import { UsageError } from '../../platform/errors.ts';
import { writeBlob } from '../storage/blobs.ts';
import { dataPath } from '../storage/layout.ts';
import { tryReadRecord } from '../storage/records.ts';
import { vaultOf } from '../storage/vaults.ts';
import { MIN_SECRET_LENGTH } from './credentials.ts';
import { isSealed, SEALED, sealKey, unsealKey } from './seal.ts';

/** A sealed key is needed, and the passphrase is missing or wrong. */
export class Locked extends UsageError {}

interface OpenedKeys {
  version: 1;
  keys: [sealed: string, key: string][];
}

/** Opens sealed keys, each once. Pass it on when the config is loaded anew. */
export class Keyring {
  /** Every key that is known, so that it can be hidden. It only grows. */
  readonly secrets: string[] = [];
  private readonly opened = new Map<string, string>();

  private dataDir: string | undefined;

  constructor(public passphrase: string | undefined) {}

  /**
   * A vault remembers the keys that were opened. So they cost no second key
   * derivation, and still open with the recovery key or a new passphrase.
   */
  attachVault(dataDir: string): void {
    const vault = vaultOf(dataDir);
    if (!vault || this.dataDir === dataDir) return;
    this.dataDir = dataDir;
    this.passphrase ??= vault.passphrase;
    const stored = tryReadRecord<OpenedKeys>(dataPath(dataDir, 'openedKeys'));
    for (const [sealed, key] of stored?.keys ?? []) this.remember(sealed, key);
  }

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
    this.save();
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

  private save(): void {
    const { dataDir } = this;
    if (!dataDir || !vaultOf(dataDir)?.writable) return;
    const record: OpenedKeys = { version: 1, keys: [...this.opened] };
    writeBlob(dataPath(dataDir, 'openedKeys'), JSON.stringify(record));
  }

  private remember(sealed: string, key: string): void {
    this.opened.set(sealed, key);
    if (key.length >= MIN_SECRET_LENGTH) this.secrets.push(key);
  }
}
