import type { KeyObject } from 'node:crypto';
import {
  closeSync,
  constants,
  ftruncateSync,
  openSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../../platform/errors.ts';
import { keyFromPassphrase } from '../../../platform/passphrase.ts';
import { parseJson } from '../../../protocol/json.ts';
import { readIfThere, syncFile } from '../disk.ts';
import { Frames, subkey } from './cipher.ts';

// As in cipher.ts, this is quicker than an `import`.
const { createPublicKey, privateDecrypt, publicEncrypt, randomBytes } =
  process.getBuiltinModule('node:crypto');

const VERSION = 1;
/** Without the key all is lost, so it is there twice. */
const COPIES = ['key.json', 'key-copy.json'];
const RECOVERY_KEY = /^([0-9a-f]{4}[ -]?){10}$/i;
const CONTEXT = Buffer.from('minicode vault key');
const OAEP = { oaepHash: 'sha256' };

/** The vault's own key, encrypted once for each way to open it. All is in base64. */
export interface KeyFile {
  version: number;
  passphrase: { salt: string; key: string };
  recovery?: string;
  /** By the SHA-256 of the team's public key. */
  escrow?: Record<string, string>;
}

/** A passphrase or a recovery key, or the private half of the escrow key. */
export type Secret = string | KeyObject;

/** The copies that can be read, without duplicates. */
export function readKeyFiles(folder: string): KeyFile[] {
  const texts = COPIES.map((name) => readIfThere(join(folder, name)));
  const files = [...new Set(texts.map(String))]
    .map((text) => parseJson(text) as KeyFile | undefined)
    .filter((file) => Number.isInteger(file?.version)) as KeyFile[];
  const known = files.filter(({ version }) => version === VERSION);
  if (known.length > 0) return known;
  throw new UsageError(
    files.length > 0
      ? `A newer minicode made the vault ${folder}. Update minicode to open it.`
      : `Both key files of the vault ${folder} are damaged or missing, so it cannot be opened. Put back a copy of ${COPIES[0]}.`,
  );
}

/** In place, so that the key under an old passphrase is not left in free space. */
export function writeKeyFile(folder: string, file: KeyFile): void {
  const bytes = Buffer.from(`${JSON.stringify(file, null, 2)}\n`);
  for (const path of COPIES.map((name) => join(folder, name))) {
    if (readIfThere(path)?.equals(bytes)) continue;
    const descriptor = openSync(
      path,
      constants.O_RDWR | constants.O_CREAT,
      0o600,
    );
    try {
      writeSync(descriptor, bytes, 0, bytes.length, 0);
      ftruncateSync(descriptor, bytes.length);
      syncFile(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }
}

/** The vault's key, if `secret` opens it. */
export function openKey(file: KeyFile, secret: Secret): Buffer | undefined {
  if (typeof secret !== 'string') {
    const stored = file.escrow?.[fingerprintOf(createPublicKey(secret))];
    return stored
      ? privateDecrypt({ key: secret, ...OAEP }, bytesOf(stored))
      : undefined;
  }
  const open = (key: Buffer, stored = ''): Buffer | undefined =>
    new Frames(key).open(bytesOf(stored), CONTEXT);
  const recovered =
    RECOVERY_KEY.test(secret.trim()) &&
    open(recoveryKeyOf(secret), file.recovery);
  const { salt = '', key } = file.passphrase ?? {};
  return recovered || open(keyFromPassphrase(secret, bytesOf(salt)), key);
}

export function withPassphrase(
  file: Partial<KeyFile>,
  key: Buffer,
  passphrase: string,
): KeyFile {
  const salt = randomBytes(16);
  const wrapped = wrap(key, keyFromPassphrase(passphrase, salt));
  return {
    ...file,
    version: VERSION,
    passphrase: { salt: salt.toString('base64'), key: wrapped },
  };
}

/** Replaces any earlier recovery key. */
export function withRecovery(
  file: KeyFile,
  key: Buffer,
): [file: KeyFile, recoveryKey: string] {
  const text = randomBytes(20)
    .toString('hex')
    .replace(/.{4}(?!$)/g, '$&-');
  return [{ ...file, recovery: wrap(key, recoveryKeyOf(text)) }, text];
}

/** The same file, if it can already be opened by that key. */
export function withEscrow(file: KeyFile, key: Buffer, pem: string): KeyFile {
  const escrow = createPublicKey(pem);
  const name = fingerprintOf(escrow);
  if (file.escrow?.[name]) return file;
  const wrapped = publicEncrypt({ key: escrow, ...OAEP }, key);
  // The team's earlier key goes, since it was replaced for a reason.
  return { ...file, escrow: { [name]: wrapped.toString('base64') } };
}

function wrap(key: Buffer, under: Buffer): string {
  return new Frames(under).seal(key, CONTEXT).toString('base64');
}

function recoveryKeyOf(text: string): Buffer {
  return subkey(Buffer.from(text.replace(/[\s-]/g, ''), 'hex'), 'recovery');
}

function fingerprintOf(publicKey: KeyObject): string {
  return Bun.SHA256.hash(
    publicKey.export({ type: 'spki', format: 'der' }),
    'hex',
  );
}

function bytesOf(base64: string): Buffer {
  return Buffer.from(String(base64), 'base64');
}
