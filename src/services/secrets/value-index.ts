import { MASKED } from './redact.ts';
import type { Secret } from './values.ts';

/** A hash takes in this many characters; older ones are shifted out. */
const WINDOW = 4;
const HASHES = 1 << 16;

/**
 * Finds secrets in one pass, since a project's test keys can make thousands.
 * All text here is Latin-1, so that bytes in any encoding pass unchanged.
 */
export class SecretIndex {
  readonly all: readonly Secret[];
  /** By the hash of a value's end. */
  private readonly byEnd = new Array<Secret[] | undefined>(HASHES);
  private readonly short: Secret[] = [];

  constructor(secrets: readonly Secret[]) {
    this.all = secrets.flatMap((secret) =>
      spellings(secret.value).map((value) => ({ ...secret, value })),
    );
    for (const secret of this.all) {
      const end = Buffer.from(secret.value.slice(-WINDOW), 'latin1');
      const hash = end.reduce(roll, 0);
      if (end.length < WINDOW) this.short.push(secret);
      else this.byEnd[hash] = [...(this.byEnd[hash] ?? []), secret];
    }
  }

  hide(text: string): string {
    const found = new Set(this.short);
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const candidates = this.byEnd[hash];
      if (!candidates) continue;
      for (const secret of candidates)
        if (text.endsWith(secret.value, at + 1)) found.add(secret);
    }
    // Longest first, since one may hold another.
    return [...found]
      .sort((a, b) => b.value.length - a.value.length)
      .reduce(hideOne, text);
  }

  /** Whether a secret may go on past the end of `line`. */
  mayGoOn(line: string): boolean {
    return this.all.some(({ name, value, inAddress }) =>
      name
        ? endsInside(line, name) || line.includes(name)
        : endsInside(line, inAddress ? `:${value}@` : value),
    );
  }
}

function roll(hash: number, code: number): number {
  return ((hash << 4) ^ code) & (HASHES - 1);
}

/** As it is, inside a JSON string and inside a URL. */
function spellings(value: string): string[] {
  const forms = [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
  ];
  return [...new Set(forms)].map((one) => Buffer.from(one).toString('latin1'));
}

function endsInside(line: string, word: string): boolean {
  const end = line.slice(-word.length);
  for (let at = 0; at < end.length; at++) {
    if (end[at] === word[0] && word.startsWith(end.slice(at))) return true;
  }
  return false;
}

function hideOne(text: string, secret: Secret): string {
  const { name, value, ordinary, inAddress } = secret;
  if (inAddress) return text.replaceAll(`:${value}@`, `:${MASKED}@`);
  if (!name) return text.replaceAll(value, MASKED);
  if (!text.includes(name)) return text;
  const lead = ordinary
    ? `^(?:export )?${RegExp.escape(name)} ?= ?["']?`
    : `\\b${RegExp.escape(name)}["']?(?: ?(?:=>?|:) ?| )["']?`;
  const setting = new RegExp(`(${lead})${RegExp.escape(value)}(?!\\w)`, 'gm');
  return text.replace(setting, `$1${MASKED}`);
}
