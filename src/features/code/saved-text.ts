import { readFile } from 'node:fs/promises';
import { structuredPatch } from 'diff';
import {
  type DecodedText,
  decodeText,
  encodeText,
} from '../../platform/text.ts';
import { hunkHeader } from '../../protocol/hunk.ts';

export interface SavedText extends DecodedText {
  bytes: Uint8Array;
}

const DIFF_TIMEOUT_MS = 500;

/** Throws unless saving the text again would give the very same bytes. */
export async function loadExactly(
  path: string,
  encoding: string | undefined,
): Promise<SavedText> {
  const bytes = await readFile(path);
  const decoded = await decodeText(bytes, encoding);
  const again = await encodeText(decoded.text, decoded).catch(() => undefined);
  if (!again || !bytes.equals(again))
    throw new Error(`it has bytes that are not valid ${decoded.encoding}`);
  return { ...decoded, bytes };
}

/** Throws rather than write a character in an encoding that is only a poor guess. */
export function encodeLike(
  text: string,
  saved: SavedText,
): Promise<Uint8Array> {
  const foreign = (one: string): Set<string> =>
    new Set(one.match(/\P{ASCII}/gu));
  if (saved.doubtful && !foreign(text).isSubsetOf(foreign(saved.text)))
    throw new Error(
      `its encoding is unsure (${saved.encoding}?); the "encoding" setting settles it`,
    );
  return encodeText(text, saved);
}

/** The hunks of a unified diff. Undefined if the texts differ too much to compare quickly. */
export function hunksBetween(
  before: string,
  after: string,
  context: number,
): string | undefined {
  const [old, now] = [before, after].map((text) =>
    text.replaceAll('\r\n', '\n'),
  ) as [string, string];
  const options = { context, timeout: DIFF_TIMEOUT_MS };
  return structuredPatch('', '', old, now, '', '', options)
    ?.hunks.flatMap((hunk) => [hunkHeader(hunk), ...hunk.lines])
    .join('\n');
}
