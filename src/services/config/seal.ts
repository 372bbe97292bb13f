import { UsageError } from '../../platform/errors.ts';
import { keyFromPassphrase } from '../../platform/passphrase.ts';

const PREFIX = 'sealed:v1:';
const [SALT_BYTES, NONCE_BYTES, TAG_BYTES] = [16, 12, 16];

/**
 * A sealed key may be a whole value, or part of an address or an argument.
 * A URL escapes the colons in its password.
 */
export const SEALED = /sealed(?::|%3A)v\d+(?::|%3A)[\w-]+/g;

export function isSealed(text: string | undefined): boolean {
  return /^sealed(:|%3A)/.test(text ?? '');
}

/** Encrypts with AES-256-GCM, under a key that scrypt makes of `passphrase`. */
export function sealKey(key: string, passphrase: string): string {
  const { createCipheriv, randomBytes } = crypto();
  const [salt, nonce] = [randomBytes(SALT_BYTES), randomBytes(NONCE_BYTES)];
  const cipher = createCipheriv(
    'aes-256-gcm',
    keyFromPassphrase(passphrase, salt),
    nonce,
  );
  const body = Buffer.concat([cipher.update(key, 'utf8'), cipher.final()]);
  return (
    PREFIX +
    Buffer.concat([salt, nonce, cipher.getAuthTag(), body]).toString(
      'base64url',
    )
  );
}

/** Returns nothing if the passphrase is wrong or the text was changed. */
export function unsealKey(
  sealed: string,
  passphrase: string,
): string | undefined {
  if (!sealed.startsWith(PREFIX))
    throw new UsageError('A newer minicode sealed this key.');
  const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64url');
  const tagAt = SALT_BYTES + NONCE_BYTES;
  try {
    const key = keyFromPassphrase(passphrase, bytes.subarray(0, SALT_BYTES));
    const decipher = crypto().createDecipheriv(
      'aes-256-gcm',
      key,
      bytes.subarray(SALT_BYTES, tagAt),
      {
        authTagLength: TAG_BYTES,
      },
    );
    decipher.setAuthTag(bytes.subarray(tagAt, tagAt + TAG_BYTES));
    return Buffer.concat([
      decipher.update(bytes.subarray(tagAt + TAG_BYTES)),
      decipher.final(),
    ]).toString();
  } catch {
    return undefined;
  }
}

/** Slow to load, and most runs have no sealed key. */
function crypto(): typeof import('node:crypto') {
  return require('node:crypto');
}
