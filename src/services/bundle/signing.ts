import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { UsageError } from '../../platform/errors.ts';
import { readSettingsText } from '../config/json-file.ts';

export function readPrivateKey(path: string): Promise<KeyObject> {
  return readKey(path, createPrivateKey, 'an unencrypted Ed25519 private key');
}

export function readPublicKey(path: string): Promise<KeyObject> {
  return readKey(path, createPublicKey, 'an Ed25519 public key');
}

async function readKey(
  path: string,
  parse: (pem: string) => KeyObject,
  wanted: string,
): Promise<KeyObject> {
  const pem = await readSettingsText(path);
  const refusal = new UsageError(
    `${path} is not ${wanted} in PEM. "minicode pack --new-key FILE" makes a pair.`,
  );
  try {
    const key = parse(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    throw refusal;
  }
  throw refusal;
}

/** Writes a private key to `path`, and its public key to `path.pub`. */
export async function createKeyPair(path: string): Promise<void> {
  const taken = [path, `${path}.pub`].find((one) => existsSync(one));
  if (taken) throw new UsageError(`${taken} already exists.`);
  const { privateKey } = generateKeyPairSync('ed25519');
  await writeFile(path, privateKey.export({ type: 'pkcs8', format: 'pem' }), {
    flag: 'wx',
    mode: 0o600,
  });
  await writeFile(`${path}.pub`, publicPem(privateKey), { flag: 'wx' });
}

export function publicPem(privateKey: KeyObject): string {
  return createPublicKey(privateKey)
    .export({ type: 'spki', format: 'pem' })
    .toString();
}

export function fingerprint(publicKey: KeyObject): string {
  return Bun.SHA256.hash(
    publicKey.export({ type: 'spki', format: 'der' }),
    'hex',
  );
}

export function signText(text: string, privateKey: KeyObject): string {
  return `${sign(null, Buffer.from(text), privateKey).toString('base64')}\n`;
}

export function isSignedBy(
  text: string,
  signature: string,
  publicKey: KeyObject,
): boolean {
  return verify(
    null,
    Buffer.from(text),
    publicKey,
    Buffer.from(signature, 'base64'),
  );
}
