import { MASKED } from '../../services/config/redact.ts';
import type { Secret } from './secrets.ts';

const LONGEST_LINE = 64 * 1024;

/** Hides secrets in a stream of output, wherever it is cut into chunks. */
export class Mask {
  /** All text here is Latin-1, so that bytes in any encoding pass unchanged. */
  private held = '';
  /** Longest first, since one may hold another. */
  private readonly secrets: Secret[];

  constructor(secrets: readonly Secret[]) {
    this.secrets = secrets
      .flatMap((secret) =>
        spellings(secret.value).map((value) => ({ ...secret, value })),
      )
      .sort((a, b) => b.value.length - a.value.length);
  }

  /** Without a chunk, gives up what it has held back. */
  pass(chunk?: Uint8Array): Uint8Array {
    const text = this.held + Buffer.from(chunk ?? []).toString('latin1');
    const end = chunk ? this.settledLength(text) : text.length;
    this.held = text.slice(end);
    return Buffer.from(this.secrets.reduce(hide, text.slice(0, end)), 'latin1');
  }

  /** Holds back the last line only if a secret may go on in the next chunk. */
  private settledLength(text: string): number {
    const start = text.lastIndexOf('\n') + 1;
    const line = text.slice(start);
    if (!line) return text.length;
    const open = this.secrets.some(
      ({ name, value }) =>
        endsInside(line, name ?? value) || (name && line.includes(name)),
    );
    if (!open) return text.length;
    if (line.length <= LONGEST_LINE) return start;
    // A line without end is cut, though never through a secret.
    let cut = text.length - LONGEST_LINE / 2;
    for (const { value } of this.secrets) {
      const at = text.indexOf(value, cut - value.length + 1);
      if (at >= 0 && at < cut) cut = at + value.length;
    }
    return cut;
  }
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

function hide(text: string, { name, value, ordinary }: Secret): string {
  if (!text.includes(name ?? value)) return text;
  if (!name) return text.replaceAll(value, MASKED);
  const lead = ordinary
    ? `^(?:export )?${RegExp.escape(name)} ?= ?["']?`
    : `\\b${RegExp.escape(name)}["']?(?: ?(?:=>?|:) ?| )["']?`;
  const setting = new RegExp(`(${lead})${RegExp.escape(value)}(?!\\w)`, 'gm');
  return text.replace(setting, `$1${MASKED}`);
}
