import type { ContentBlock } from '@agentclientprotocol/sdk';
import { UsageError } from '../../platform/errors.ts';
import { type ContentPart, note } from '../../protocol/message.ts';
import { codeBlock } from '../../protocol/words.ts';

interface Prompt {
  text: string;
  attached: ContentPart[];
}

/** A link is only named, so that reading it is up to the permissions. */
export async function readPrompt(blocks: ContentBlock[]): Promise<Prompt> {
  const pieces = await Promise.all(blocks.map(readBlock));
  const text = pieces.map((piece) => piece.text).join('');
  const attached = pieces.flatMap((piece) => piece.attached);
  if (!text.trim() && attached.length === 0)
    throw new UsageError('The prompt is empty.');
  return { text: text.trim() || 'See the attachment.', attached };
}

async function readBlock(block: ContentBlock): Promise<Prompt> {
  if (block.type === 'text') return { text: block.text, attached: [] };
  if (block.type === 'image')
    return { text: '', attached: [await imageOf(block.data)] };
  if (block.type === 'resource_link')
    return { text: ` ${nameOf(block.uri)} `, attached: [] };
  if (block.type !== 'resource')
    throw new UsageError(`A prompt cannot hold ${block.type}.`);
  const { resource } = block;
  const name = nameOf(resource.uri);
  if (!('text' in resource) && !resource.mimeType?.startsWith('image/'))
    throw new UsageError(`${name} is not text or an image. Give its path.`);
  const part =
    'text' in resource
      ? note(`The editor attached ${name}:\n${codeBlock(resource.text)}`)
      : await imageOf(resource.blob);
  return { text: ` ${name} `, attached: [part] };
}

/** A file's path, with the selection that a fragment such as `#L3:9` names. */
function nameOf(uri: string): string {
  const url = URL.parse(uri);
  const local = url?.protocol === 'file:' && !url.host;
  return local ? Bun.fileURLToPath(url) + url.hash : uri;
}

/** Checked and shrunk like any other: a bad one would spoil every later request. */
async function imageOf(base64: string): Promise<ContentPart> {
  const { decodeImage } = await import('../../services/documents/image.ts');
  return (
    await decodeImage(Buffer.from(base64, 'base64'), 'The attached image')
  ).part;
}
