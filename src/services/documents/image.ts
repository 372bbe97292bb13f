import { readFile } from 'node:fs/promises';
import { codeOf } from '../../platform/errors.ts';
import type { ImagePart } from '../../protocol/message.ts';
import { checkSize, explain, MIB, UnsupportedDocument } from './formats.ts';

/** Anthropic's limit for a request with many images, and the strictest. */
const MAX_SIDE = 2000;
/** Every later request carries the image again. */
const MAX_SENT_BYTES = MIB;
const MAX_MEGAPIXELS = 64;

const TEXT_ONLY =
  /(^|\/)(deepseek-v4-pro|glm-5\.3|minimax-m2\.7|qwen3\.7-max|gpt-oss(-\d+b)?)(:|$)/i;

export interface DecodedImage {
  part: ImagePart;
  /** Its size, and the size that it is sent at. */
  caption: string;
}

/** Any other model is tried, and its server may refuse. */
export function isKnownTextOnly(model: string): boolean {
  return TEXT_ONLY.test(model);
}

export async function loadImage(path: string): Promise<DecodedImage> {
  checkSize(path, 'image');
  return decodeImage(await readFile(path), path);
}

/** Always encodes anew, which proves the file sound and drops its EXIF data. */
export async function decodeImage(
  bytes: Uint8Array,
  name: string,
): Promise<DecodedImage> {
  checkSize(name, 'image', bytes.length);
  try {
    return await shrink(bytes);
  } catch (error) {
    const huge =
      codeOf(error) === 'ERR_IMAGE_TOO_MANY_PIXELS' &&
      new UnsupportedDocument(
        `has over ${MAX_MEGAPIXELS} megapixels, the limit.`,
      );
    throw explain(huge || error, name, 'image');
  }
}

/** PNG and JPEG are what every server decodes, llama.cpp included. */
async function shrink(bytes: Uint8Array): Promise<DecodedImage> {
  const open = (): Bun.Image =>
    new Bun.Image(bytes, { maxPixels: MAX_MEGAPIXELS * 1e6 });
  const { width, height, format } = await open().metadata();
  let lossless = format !== 'jpeg';
  for (let side = MAX_SIDE; ; lossless = false) {
    const image = open().resize(side, side, {
      fit: 'inside',
      withoutEnlargement: true,
    });
    const sent = await (lossless ? image.png() : image.jpeg()).buffer();
    if (sent.length <= MAX_SENT_BYTES) {
      const mediaType = lossless ? 'image/png' : 'image/jpeg';
      const shrunk = image.width * image.height < width * height;
      return {
        part: { type: 'image', mediaType, data: sent.toString('base64') },
        caption: `${width}×${height}${shrunk ? `, shown at ${image.width}×${image.height}` : ''}`,
      };
    }
    if (!lossless) side = Math.floor(side * 0.75);
    if (side < MAX_SIDE / 10)
      throw new UnsupportedDocument('cannot be made small enough.');
  }
}
