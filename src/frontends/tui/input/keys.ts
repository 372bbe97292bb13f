import {
  decodePrintableKey,
  type KeyId,
  matchesKey,
} from '@earendil-works/pi-tui/dist/keys.js';

const WHEEL_LINES = 3;

export function isKey(key: string, ...names: KeyId[]): boolean {
  return names.some((name) => matchesKey(key, name));
}

/** The text that a key types, in any keyboard protocol; else ''. */
export function typedText(key: string): string {
  return decodePrintableKey(key) ?? (/\p{Cc}/u.test(key) ? '' : key);
}

/** Lines that the mouse wheel scrolls back; 0 for any other input. */
export function wheelLines(key: string): number {
  if (key.startsWith('\x1b[<64;')) return WHEEL_LINES;
  return key.startsWith('\x1b[<65;') ? -WHEEL_LINES : 0;
}
