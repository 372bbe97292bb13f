import { writeSync } from 'node:fs';
import { printable } from './clip.ts';
import { codeOf } from './errors.ts';

/** Writes all of `text`, however slow the reader. A closed pipe is no error. */
function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      const code = codeOf(error);
      if (code === 'EPIPE' || code === 'EIO') return;
      if (code !== 'EAGAIN') throw error;
      Bun.sleepSync(1);
    }
  }
}

/** Writes a line to stdout exactly as given. */
export function writeRaw(line: string): void {
  writeAll(1, `${line}\n`);
}

/** Writes a line to stdout, without escape codes. */
export function writeOut(line: string): void {
  writeRaw(printable(line));
}

/** Writes a line to stderr, without escape codes. */
export function writeErr(line: string): void {
  writeAll(2, `${printable(line)}\n`);
}
