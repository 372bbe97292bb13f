import { isAscii, isUtf8 } from 'node:buffer';

/** How a file stores its text. */
export interface TextFormat {
  /** `utf-8`, or a name that iconv-lite knows. */
  encoding: string;
  bom: boolean;
}

export interface DecodedText extends TextFormat {
  /** Without the BOM. Bytes that the encoding lacks read as U+FFFD. */
  text: string;
  /** The encoding is a guess that is more likely wrong than right. */
  doubtful?: boolean;
}

/** Keeps a split character for the next call. No bytes means the end. */
type Decoder = (bytes?: Uint8Array) => string;

export const BOM = '\uFEFF';
const BOM_BYTES = [0xef, 0xbb, 0xbf];
/** jschardet's right guesses score 0.3 and more, and its wrong ones under 0.1. */
const LEAST_CONFIDENCE = 0.2;

/** The web's names and the DOS code pages. Asking iconv-lite would load it at every start. */
export function isEncoding(name: string): boolean {
  try {
    return (
      /^cp\d{3,4}$/i.test(name) ||
      Boolean(new TextDecoder(name as Bun.Encoding))
    );
  } catch {
    return false;
  }
}

/** Bytes that are not Unicode are in the `legacy` encoding, or else in a guessed one. */
export async function decodeText(
  bytes: Uint8Array,
  legacy?: string,
): Promise<DecodedText> {
  const { encoding, ...doubt } = await detectEncoding(bytes, legacy);
  const text = await decodeAs(bytes, encoding);
  const bom = text.startsWith(BOM);
  return { text: bom ? text.slice(1) : text, encoding, bom, ...doubt };
}

export async function readTextFile(
  path: string,
  legacy?: string,
): Promise<string> {
  return (await decodeText(await Bun.file(path).bytes(), legacy)).text;
}

/** Throws rather than lose a character that the encoding lacks. */
export async function encodeText(
  text: string,
  { encoding, bom }: TextFormat,
): Promise<Uint8Array> {
  const whole = bom ? BOM + text : text;
  // Spares a large file the copy that the check below takes.
  if (encoding === 'utf-8' && whole.isWellFormed()) return Buffer.from(whole);
  const bytes =
    encoding === 'utf-8'
      ? Buffer.from(whole)
      : (await import('iconv-lite')).default.encode(whole, encoding, {
          addBOM: false,
        });
  const stored = await decodeAs(bytes, encoding);
  if (stored === whole) return bytes;
  let index = 0;
  while (stored[index] === whole[index]) index++;
  const [lost] = whole.slice(index, index + 2);
  throw new Error(
    `The file's encoding, ${encoding}, cannot store ${JSON.stringify(lost)}. Use an escape sequence or another character.`,
  );
}

/** Decodes a file piece by piece, without its BOM. */
export async function* decodeChunks(
  chunks: AsyncIterable<Uint8Array>,
  legacy?: string,
): AsyncGenerator<string> {
  let decode: Decoder | undefined;
  let first = true;
  for await (const chunk of chunks) {
    // Plain ASCII says nothing yet about the rest of the file.
    if (!decode && (!isAscii(chunk) || chunk.includes(0))) {
      const encoding = startsUtf8(chunk)
        ? 'utf-8'
        : (await detectEncoding(chunk, legacy)).encoding;
      decode = await createDecoder(encoding);
    }
    const text = decode ? decode(chunk) : new TextDecoder().decode(chunk);
    yield first && text.startsWith(BOM) ? text.slice(1) : text;
    first = false;
  }
  if (decode) yield decode();
}

/** Valid UTF-8, though its last character may go on in the next chunk. */
function startsUtf8(chunk: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(chunk, { stream: true });
    return !chunk.includes(0);
  } catch {
    return false;
  }
}

/** A BOM is decoded like any other character. */
export async function createDecoder(encoding: string): Promise<Decoder> {
  if (encoding === 'utf-8') {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return (bytes) => decoder.decode(bytes, { stream: bytes !== undefined });
  }
  const decoder = (await import('iconv-lite')).default.getDecoder(encoding, {
    stripBOM: false,
  });
  return (bytes) =>
    bytes
      ? decoder.write(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))
      : (decoder.end() ?? '');
}

export async function decodeAs(
  bytes: Uint8Array,
  encoding: string,
): Promise<string> {
  const decode = await createDecoder(encoding);
  return decode(bytes) + decode();
}

async function detectEncoding(
  bytes: Uint8Array,
  legacy: string | undefined,
): Promise<Pick<DecodedText, 'encoding' | 'doubtful'>> {
  const utf8 = { encoding: 'utf-8' };
  // UTF-16 without a BOM can pass for ASCII, but for its zero bytes.
  const hasZero = bytes.includes(0);
  if (isUtf8(bytes) && !(hasZero && isAscii(bytes))) return utf8;
  if (BOM_BYTES.every((byte, at) => bytes[at] === byte)) return utf8;
  const hasWideBom = (bytes[0] ?? 0) + (bytes[1] ?? 0) === 0xff + 0xfe;
  if (legacy && !hasZero && !hasWideBom) return { encoding: legacy };
  const { chardet } = await import('jschardet');
  const found = chardet.detect(hasZero ? bytes : tellingLines(bytes), {
    encodingEra: chardet.EncodingEra.MODERN_WEB,
  });
  const name = found.encoding?.toLowerCase() ?? 'utf-8';
  if (name === 'ascii' || name === 'utf-8') return utf8;
  // These names leave the byte order to the BOM, and saving must keep it.
  if (name === 'utf-16' || name === 'utf-32')
    return { encoding: name + (bytes[0] === 0xff ? 'le' : 'be') };
  const doubtful = !hasZero && found.confidence < LEAST_CONFIDENCE;
  return { encoding: name, ...(doubtful && { doubtful }) };
}

/**
 * The lines that are not plain ASCII, or that declare an encoding. Shown a
 * whole source file, jschardet takes the code for English, and so a few
 * Chinese comments for accented letters.
 */
function tellingLines(bytes: Uint8Array): Uint8Array {
  const lines = Buffer.from(bytes)
    .toString('latin1')
    .matchAll(/^.*(?:[\x80-\xff]|coding[:=]|charset=).*[\r\n]?/gm)
    .take(2000)
    .map(([line]) => line);
  return Buffer.from([...lines].join(''), 'latin1');
}
