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
      else if (this.byEnd[hash]) this.byEnd[hash].push(secret);
      else this.byEnd[hash] = [secret];
    }
  }

  hide(text: string): string {
    return this.find(text).reduce(
      (rest, secret) => replace(rest, secret, MASKED),
      text,
    );
  }

  /** As `hide`, for decoded text. */
  hideInText(text: string): string {
    if (this.all.length === 0) return text;
    const bytes = toLatin1(text);
    const hidden = this.hide(bytes);
    return hidden === bytes ? text : fromLatin1(hidden);
  }

  /** What `hideInText` would hide, in order. */
  valuesIn(text: string): string[] {
    const bytes = toLatin1(text);
    const found = this.find(bytes);
    // No Latin-1 text has characters this high, so they can number the secrets.
    const marked = found.reduce(
      (rest, secret, at) =>
        replace(rest, secret, String.fromCharCode(256 + at)),
      bytes,
    );
    return (marked.match(/[^\0-\xff]/g) ?? []).map((mark) =>
      fromLatin1(found[mark.charCodeAt(0) - 256]?.value ?? ''),
    );
  }

  /** Longest first, since one may hold another. */
  private find(text: string): Secret[] {
    const found = new Set(this.short);
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const candidates = this.byEnd[hash];
      if (!candidates) continue;
      for (const secret of candidates)
        if (text.endsWith(secret.value, at + 1)) found.add(secret);
    }
    return [...found].sort((a, b) => b.value.length - a.value.length);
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
  return [...new Set(forms)].map(toLatin1);
}

function toLatin1(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function fromLatin1(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

function endsInside(line: string, word: string): boolean {
  const end = line.slice(-word.length);
  for (let at = 0; at < end.length; at++) {
    if (end[at] === word[0] && word.startsWith(end.slice(at))) return true;
  }
  return false;
}

function replace(text: string, secret: Secret, mask: string): string {
  const { name, value, ordinary, inAddress } = secret;
  if (inAddress) return text.replaceAll(`:${value}@`, `:${mask}@`);
  if (!name) return text.replaceAll(value, mask);
  if (!text.includes(name)) return text;
  const lead = ordinary
    ? `^(?:export )?${RegExp.escape(name)} ?= ?["']?`
    : `\\b${RegExp.escape(name)}["']?(?: ?(?:=>?|:) ?| )["']?`;
  const setting = new RegExp(`(${lead})${RegExp.escape(value)}(?!\\w)`, 'gm');
  return text.replace(setting, `$1${mask}`);
}
