import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import * as z from 'zod';
import { head } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import { decodeText } from '../../platform/text.ts';
import { type ContentPart, note } from '../../protocol/message.ts';
import { formatOf } from '../../services/documents/formats.ts';
import { HttpError } from './route.ts';

const MAX_TEXT_BYTES = 2 ** 20;

export const attachmentSchema = z.object({
  name: z.string().min(1).max(255),
  mediaType: z.string().max(255),
  data: z.base64(),
});

type Attachment = z.infer<typeof attachmentSchema>;

/** Refuses them all if one cannot be read. */
export async function partsOf(
  attachments: readonly Attachment[],
): Promise<ContentPart[]> {
  const parts: ContentPart[] = [];
  for (const attachment of attachments) {
    try {
      parts.push(...(await read(attachment)));
    } catch (error) {
      const name = head(attachment.name, 80);
      throw new HttpError(400, `Cannot attach ${name}: ${messageOf(error)}`);
    }
  }
  return parts;
}

async function read({
  name,
  mediaType,
  data,
}: Attachment): Promise<ContentPart[]> {
  const bytes = Buffer.from(data, 'base64');
  const format = formatOf(name);
  if (format === 'image' || /^image\/(?!svg)/i.test(mediaType)) {
    const { loadImage } = await import('../../services/documents/image.ts');
    return [(await asFile(bytes, '', loadImage)).part];
  }
  const text =
    format && format !== 'html'
      ? await asFile(bytes, extname(name), documentText)
      : await plainText(bytes);
  return [
    { type: 'text', text: `[${name}]` },
    note(`The attached file ${JSON.stringify(name)}:\n${text}`),
  ];
}

async function plainText(bytes: Uint8Array): Promise<string> {
  if (bytes.length > MAX_TEXT_BYTES)
    throw new Error('it is over 1 MiB, the limit for text.');
  const { text } = await decodeText(bytes);
  if (text.includes('\0'))
    throw new Error('it is no text, image or document that minicode reads.');
  return text;
}

async function documentText(path: string): Promise<string> {
  const { sectionsOf } = await import('../../services/documents/index.ts');
  let text = '';
  for await (const { markdown } of sectionsOf(path)) {
    text += `${markdown}\n\n`;
    if (text.length > MAX_TEXT_BYTES)
      throw new Error('its text is over 1 MiB, the limit.');
  }
  return text;
}

/** The readers take a path. The client's name for the file is never one. */
async function asFile<T>(
  bytes: Uint8Array,
  extension: string,
  reader: (path: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'minicode-attachment-'));
  try {
    const path = join(folder, `file${extension}`);
    await Bun.write(path, bytes);
    return await reader(path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
