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
    const { decodeImage } = await import('../../services/documents/image.ts');
    return [(await decodeImage(bytes, 'it')).part];
  }
  const text =
    format && format !== 'html'
      ? await documentText(name, bytes)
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

async function documentText(name: string, bytes: Uint8Array): Promise<string> {
  const { sectionsOf } = await import('../../services/documents/index.ts');
  let text = '';
  for await (const { markdown } of sectionsOf(name, { bytes })) {
    text += `${markdown}\n\n`;
    if (text.length > MAX_TEXT_BYTES)
      throw new Error('its text is over 1 MiB, the limit.');
  }
  return text;
}
