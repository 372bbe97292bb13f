import { readFile } from 'node:fs/promises';
import {
  BOM,
  createDecoder,
  type DecodedText,
  decodeAs,
  decodeText,
  encodeText,
} from '../../platform/text.ts';
import { lookUp } from './lookup.ts';
import type { Target } from './target.ts';

export const MAX_EDIT_BYTES = 128 * 2 ** 20;
const UNREADABLE = '\uFFFD';

/** A text file in memory: its bytes, and what they say. */
export interface Document extends DecodedText {
  bytes: Uint8Array;
}

/** Replaces `start` up to `end`. A list of them is in order, with no overlap. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function emptyDocument(): Document {
  return { text: '', encoding: 'utf-8', bom: false, bytes: new Uint8Array() };
}

/** Undefined if there is no such file. */
export async function loadDocument(
  target: Target,
): Promise<Document | undefined> {
  const stats = await lookUp(target);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${target.name} is a folder.`);
  if (stats.size > MAX_EDIT_BYTES) {
    throw new Error(
      `${target.name} is over ${MAX_EDIT_BYTES / 2 ** 20} MiB, too big to change. Use a shell command.`,
    );
  }
  const bytes = await readFile(target.path);
  const decoded = await decodeText(bytes, target.encoding);
  if (decoded.text.includes('\0')) throw binaryError(target);
  return { ...decoded, bytes };
}

export function binaryError(target: Target): Error {
  return new Error(`${target.name} is a binary file, not text.`);
}

export function newHasher(): Bun.CryptoHasher {
  return new Bun.CryptoHasher('sha256');
}

export function fingerprint({ bytes }: Document): string {
  return newHasher().update(bytes).digest('hex');
}

/** Every byte outside the splices stays as it is. */
export async function applySplices(
  document: Document,
  splices: Splice[],
): Promise<Document> {
  const parts: string[] = [];
  let at = 0;
  for (const splice of splices) {
    parts.push(document.text.slice(at, splice.start), splice.text);
    at = splice.end;
  }
  const text = [...parts, document.text.slice(at)].join('');
  if (document.doubtful) refuseNewCharacters(document, splices);
  const bytes = (await survivesEncoding(document))
    ? await encodeText(text, document)
    : await spliceBytes(document, splices, text);
  return { ...document, text, bytes };
}

/** Under a wrong guess, the characters that were there are still saved as they were. */
function refuseNewCharacters(
  { text, encoding }: Document,
  splices: Splice[],
): void {
  for (const splice of splices) {
    const replaced = text.slice(splice.start, splice.end);
    const added = splice.text
      .match(/\P{ASCII}/gu)
      ?.find((character) => !replaced.includes(character));
    if (!added) continue;
    throw new Error(
      `The file is not UTF-8, and its encoding is only guessed to be ${encoding}, so ${JSON.stringify(added)} might be saved wrongly. Use ASCII or an escape sequence, or ask the user to set "encoding" in minicode's settings.`,
    );
  }
}

/** False with invalid bytes, or a character that can be stored in two ways. */
async function survivesEncoding(document: Document): Promise<boolean> {
  if (document.encoding === 'utf-8' && !document.text.includes(UNREADABLE))
    return true;
  const again = await encodeText(document.text, document).catch(
    () => undefined,
  );
  return again !== undefined && Buffer.compare(again, document.bytes) === 0;
}

async function spliceBytes(
  document: Document,
  splices: Splice[],
  expected: string,
): Promise<Uint8Array> {
  const { bytes, encoding, bom } = document;
  const byteOffset = await byteOffsets(document);
  const parts: Uint8Array[] = [];
  let at = 0;
  for (const { start, end, text } of splices) {
    if (text.includes(UNREADABLE)) throw damageError(encoding);
    parts.push(
      bytes.subarray(at, byteOffset(start)),
      await encodeText(text, { encoding, bom: false }),
    );
    at = byteOffset(end);
  }
  const result = Buffer.concat([...parts, bytes.subarray(at)]);
  if ((await decodeAs(result, encoding)) !== (bom ? BOM : '') + expected) {
    throw damageError(encoding);
  }
  return result;
}

function damageError(encoding: string): Error {
  return new Error(
    `The file has bytes that are not valid ${encoding}, shown as ${UNREADABLE}, and this change would alter them. Use Edit on the text before or after them.`,
  );
}

/** Maps rising text offsets to byte offsets, by decoding up to each. */
async function byteOffsets({
  bytes,
  encoding,
  bom,
}: Document): Promise<(index: number) => number> {
  const decode = await createDecoder(encoding);
  let fed = 0;
  let decoded = bom ? -1 : 0;
  return (index) => {
    while (decoded < index && fed < bytes.length) {
      // A byte gives at most one unit, and a decoder holds back up to three.
      const step = Math.max(1, index - decoded - 3);
      decoded += decode(bytes.subarray(fed, fed + step)).length;
      fed += step;
    }
    // An invalid byte is reported only together with the one after it.
    return fed - Math.max(0, decoded - index);
  };
}
