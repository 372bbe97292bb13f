import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';

const MAX_CHARS = 16_384;
/** One word as a shell reads it: quoted stretches, escapes and plain characters. */
const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"])+/g;
const QUOTING =
  process.platform === 'win32'
    ? /'([^']*)'|"([^"]*)"/g
    : /'([^']*)'|"([^"]*)"|\\(.)/g;

/**
 * A terminal pastes the paths of files that are dropped on it, each in its own
 * spelling. Returns them as `@` mentions, or nothing if the paste is other text.
 */
export function mentionsOfDropped(paste: string): string | undefined {
  const text = paste.trim();
  if (!text || text.length > MAX_CHARS) return undefined;
  const words = (text.match(WORD) ?? []).map((word) =>
    word.replace(QUOTING, '$1$2$3'),
  );
  for (const reading of [text.split(/[\r\n]+/), words]) {
    const mentions = reading.map(mentionOf);
    if (mentions.length > 0 && mentions.every(Boolean))
      return `${mentions.join(' ')} `;
  }
  return undefined;
}

function mentionOf(word: string): string | undefined {
  try {
    const path = word.startsWith('file://') ? fileURLToPath(word) : word;
    if (!isAbsolute(path) || /\p{Cc}/u.test(path) || !statSync(path).isFile())
      return undefined;
    if (!/[\s@'"]/.test(path)) return `@${path}`;
    const quote = ['"', "'"].find((one) => !path.includes(one));
    return quote && `@${quote}${path}${quote}`;
  } catch {
    return undefined;
  }
}
