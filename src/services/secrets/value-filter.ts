import type { SecretIndex } from './value-index.ts';

const LONGEST_LINE = 64 * 1024;

/** Hides secrets in a stream of output, wherever it is cut into chunks. */
export class ValueFilter {
  /** Latin-1, so that bytes in any encoding pass unchanged. */
  private held = '';

  constructor(private readonly secrets: SecretIndex) {}

  /** Without a chunk, gives up what it has held back. */
  pass(chunk?: Uint8Array): Uint8Array {
    const text = this.held + Buffer.from(chunk ?? []).toString('latin1');
    const end = chunk ? this.settledLength(text) : text.length;
    this.held = text.slice(end);
    return Buffer.from(this.secrets.hide(text.slice(0, end)), 'latin1');
  }

  /** Holds back the last line only if a secret may go on in the next chunk. */
  private settledLength(text: string): number {
    const start = text.lastIndexOf('\n') + 1;
    const line = text.slice(start);
    if (!line || !this.secrets.mayGoOn(line)) return text.length;
    if (line.length <= LONGEST_LINE) return start;
    // A line without end is cut, though never through a secret.
    let cut = text.length - LONGEST_LINE / 2;
    for (const { value } of this.secrets.all) {
      const from = Math.max(0, cut - value.length + 1);
      const at = text.slice(from, cut + value.length - 1).indexOf(value);
      if (at >= 0) cut = from + at + value.length;
    }
    return cut;
  }
}
