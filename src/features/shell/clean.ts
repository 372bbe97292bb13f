import { printable } from '../../platform/clip.ts';
import { decodeText } from '../../platform/text.ts';

/** What a terminal would have left on the screen, as plain text. */
export async function readable(bytes: Uint8Array): Promise<string> {
  const { text } = await decodeText(bytes);
  // `find -print0` and `git -z` end their lines with NUL.
  return text
    .split(/[\n\0]/)
    .map(lastDrawing)
    .join('\n');
}

/** A progress bar redraws its line after each carriage return. */
function lastDrawing(line: string): string {
  for (const drawing of line.split('\r').reverse()) {
    const text = printable(drawing);
    if (text) return text;
  }
  return '';
}

const NEWLINE = 0x0a;

/** Whether the byte can only be the start, or the whole, of a character. */
function startsCharacter(byte: number): boolean {
  return byte < 0x80 || byte >= 0xc0;
}

/** Drops the broken line, or else character, that a cut left at the start. */
export function fromBoundary(bytes: Buffer): Buffer {
  const line = bytes.subarray(0, 4096).indexOf(NEWLINE) + 1;
  const character = bytes.subarray(0, 4).findIndex(startsCharacter);
  return bytes.subarray(line || Math.max(character, 0));
}

/** Drops the broken line, or else character, that a cut left at the end. */
export function toBoundary(bytes: Buffer): Buffer {
  const line = unfinishedLine(bytes);
  if (line) return bytes.subarray(0, bytes.length - line.length);
  return bytes.subarray(0, bytes.findLastIndex(startsCharacter));
}

/** What follows the last newline, unless it is too long to pass for a line. */
export function unfinishedLine(bytes: Buffer): Buffer | undefined {
  const line = bytes.subarray(bytes.lastIndexOf(NEWLINE) + 1);
  return line.length <= 4096 ? line : undefined;
}

/** Whether a line may have stopped inside a character or an escape sequence. */
export function endsAbruptly(line: Buffer): boolean {
  const text = line.toString();
  const sequence = text.split('\x1b').slice(1).at(-1);
  return text.includes('\ufffd') || /^(\[[\d;?]*)?$/.test(sequence ?? '-');
}
