import type { KeyObject } from 'node:crypto';

// An `import` would also load all that the module puts off, which takes 3 ms.
const { createCipheriv, createDecipheriv, createSecretKey, hkdfSync } =
  process.getBuiltinModule('node:crypto');

/** Starts each frame, so that the next one can be found after a damaged one. */
const MAGIC = Buffer.from([0xf5, 0x6d, 0x63, 0x01]);
const MAGIC_NUMBER = MAGIC.readUInt32BE();
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const NONCE_AT = MAGIC.length + 4;
export const HEADER_BYTES = NONCE_AT + NONCE_BYTES;
export const FRAME_OVERHEAD = HEADER_BYTES + TAG_BYTES;
const IV_BYTES = 16;
/** In hexadecimal and with a temporary ending, a longer name would pass 255 characters. */
export const MAX_NAME_BYTES = 104;

export function subkey(key: Uint8Array, purpose: string): Buffer {
  return Buffer.from(hkdfSync('sha256', key, '', `minicode ${purpose}`, 32));
}

/** AES-256-GCM in frames. `context` is authenticated, and not stored. */
export class Frames {
  private readonly key: KeyObject;

  constructor(key: Uint8Array) {
    this.key = createSecretKey(key);
  }

  seal(plain: Uint8Array, context: Buffer): Buffer {
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    MAGIC.copy(header);
    header.writeUInt32BE(plain.length, MAGIC.length);
    const nonce = crypto.getRandomValues(header.subarray(NONCE_AT));
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce);
    const body = cipher.setAAD(context).update(plain);
    cipher.final();
    return Buffer.concat([header, body, cipher.getAuthTag()]);
  }

  /** The content of the frame at `at`, unless that is damaged or cut off. */
  open(bytes: Buffer, context: Buffer, at = 0): Buffer | undefined {
    const end = at + frameLength(bytes, at);
    if (!(end <= bytes.length)) return undefined;
    const nonce = bytes.subarray(at + NONCE_AT, at + HEADER_BYTES);
    const decipher = createDecipheriv('aes-256-gcm', this.key, nonce);
    decipher.setAAD(context).setAuthTag(bytes.subarray(end - TAG_BYTES, end));
    const plain = decipher.update(
      bytes.subarray(at + HEADER_BYTES, end - TAG_BYTES),
    );
    try {
      decipher.final();
      return plain;
    } catch {
      return undefined;
    }
  }

  /** Every frame's content, with `undefined` for each stretch that is damaged. */
  openAll(bytes: Buffer, context: Buffer): (Buffer | undefined)[] {
    const pieces: (Buffer | undefined)[] = [];
    for (let at = 0; at >= 0 && at < bytes.length; ) {
      const plain = this.open(bytes, context, at);
      pieces.push(plain);
      at = plain
        ? at + plain.length + FRAME_OVERHEAD
        : bytes.indexOf(MAGIC, at + 1);
    }
    return pieces;
  }
}

/** NaN if no frame starts there. */
export function frameLength(bytes: Buffer, at = 0): number {
  const starts =
    at + HEADER_BYTES <= bytes.length &&
    bytes.readUInt32BE(at) === MAGIC_NUMBER;
  if (!starts) return Number.NaN;
  return bytes.readUInt32BE(at + MAGIC.length) + FRAME_OVERHEAD;
}

/** Encrypts file names. A name always gives the same result, so that it can be found. */
export class Names {
  private readonly sealed = new Map<string, string>();
  private readonly opened = new Map<string, string>();
  private readonly key: KeyObject;

  constructor(
    key: Buffer,
    private readonly ivKey: Buffer,
  ) {
    this.key = createSecretKey(key);
  }

  seal(name: string): string {
    return this.sealed.getOrInsertComputed(name, () => {
      const plain = Buffer.from(name);
      if (plain.length > MAX_NAME_BYTES)
        throw new Error(
          `A name in the vault has at most ${MAX_NAME_BYTES} bytes. Rename ${name}`,
        );
      const iv = this.ivOf(plain);
      const body = createCipheriv('aes-256-ctr', this.key, iv).update(plain);
      return Buffer.concat([iv, body]).toString('hex');
    });
  }

  /** Nothing if it is damaged. */
  open(stored: string): string | undefined {
    const known = this.opened.get(stored);
    if (known) return known;
    const bytes = Buffer.from(stored, 'hex');
    const iv = bytes.subarray(0, IV_BYTES);
    const plain = createDecipheriv('aes-256-ctr', this.key, iv).update(
      bytes.subarray(IV_BYTES),
    );
    if (!this.ivOf(plain).equals(iv)) return undefined;
    const name = plain.toString();
    this.sealed.set(name, stored);
    this.opened.set(stored, name);
    return name;
  }

  private ivOf(plain: Buffer): Buffer {
    const hmac = new Bun.CryptoHasher('sha256', this.ivKey);
    return hmac.update(plain).digest().subarray(0, IV_BYTES);
  }
}

export function isSealedName(name: string): boolean {
  return name.length % 2 === 0 && /^[0-9a-f]{34,}$/i.test(name);
}
