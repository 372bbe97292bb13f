/** 128 MiB and a third of a second for each guess at the passphrase. */
const SCRYPT = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * 1024 * 1024 };

export const SHORTEST_PASSPHRASE = 8;

export function keyFromPassphrase(
  passphrase: string,
  salt: Uint8Array,
): Buffer {
  // It is slow to load, and most runs have no passphrase.
  const { scryptSync } = process.getBuiltinModule('node:crypto');
  // Keyboards of different systems compose the same letter differently.
  return scryptSync(passphrase.trim().normalize('NFKC'), salt, 32, SCRYPT);
}
