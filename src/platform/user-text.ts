import { readFileSync, type Stats, statSync } from 'node:fs';
import { decodeText } from './text.ts';

const NOT_TEXT = /\uFFFD|[^\P{Cc}\t\n\r]/u;

const MAX_FILE_KIB = 256;

/** Throws unless a skill, an agent or a memory is fit to be read whole. */
export function checkSmallFile(path: string): Stats {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_FILE_KIB * 1024)
    throw new Error(`it is over the limit of ${MAX_FILE_KIB} KiB`);
  return stats;
}

/** Reads a file that people write for minicode, such as settings or a skill. */
export async function readUserText(path: string): Promise<string> {
  // These files are small, and starting the thread pool would slow every start.
  return decodeUserText(readFileSync(path));
}

/**
 * Refuses a stray NUL byte. It can make the file look like UTF-16, so that
 * reading is refused too if the file is other good text without its NULs.
 */
export async function decodeUserText(bytes: Uint8Array): Promise<string> {
  const { text } = await decodeText(bytes);
  if (!bytes.includes(0)) return text;
  const without = Buffer.from(bytes.filter(Boolean)).toString();
  const isAmbiguous = without !== text && !NOT_TEXT.test(without);
  if (!text.includes('\0') && !isAmbiguous) return text;
  const [before = ''] = (
    isAmbiguous ? Buffer.from(bytes).toString() : text
  ).split('\0', 1);
  const line = before.split(/\r\n?|\n/).length;
  throw new Error(
    `line ${line} has a NUL byte, so the file is damaged or partly UTF-16; save it as UTF-8 without any`,
  );
}
