import { randomInt } from 'node:crypto';

const DIGITS = 8;
const LIFETIME_MS = 10 * 60_000;
const GUESSES_PER_USER = 5;
const GUESSES_IN_ALL = 50;

export interface PairingCode {
  code: string;
  /** Milliseconds since 1970. */
  expiresAt: number;
}

/** The one code that is open for a connection. */
export class Pairing {
  private open?: PairingCode;
  private guessers: string[] = [];

  /** Nothing once the code has been used, has expired or has been guessed at too often. */
  get current(): PairingCode | undefined {
    return this.open && Date.now() < this.open.expiresAt
      ? this.open
      : undefined;
  }

  issue(): PairingCode {
    const code = String(randomInt(10 ** DIGITS)).padStart(DIGITS, '0');
    this.open = { code, expiresAt: Date.now() + LIFETIME_MS };
    this.guessers = [];
    return this.open;
  }

  /** Whether `text` is the code, which is then spent. */
  redeem(user: string, text: string): boolean {
    // Chinese keyboards may give full-width digits.
    const guess = text.normalize('NFKC').replace(/[\s-]/g, '');
    const { current } = this;
    if (!current) return false;
    const used = this.guessers.filter((one) => one === user).length;
    if (guess.length !== DIGITS || used >= GUESSES_PER_USER) return false;
    this.guessers.push(user);
    const right = guess === current.code;
    if (right || this.guessers.length >= GUESSES_IN_ALL) this.open = undefined;
    return right;
  }
}
