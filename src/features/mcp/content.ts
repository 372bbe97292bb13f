import type {
  CallToolResult,
  ContentBlock,
  GetPromptResult,
  ReadResourceResult,
} from '@modelcontextprotocol/client';
import type { ToolResult } from '../../agent/tool.ts';
import type { ContentPart } from '../../protocol/message.ts';

/** What every provider takes; anything else would fail each later request. */
const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp)$/;
const MAX_IMAGE_CHARS = 5 * 1024 * 1024;

export function toResult({
  content,
  structuredContent,
  isError,
}: CallToolResult): ToolResult {
  const parts = content.map(toPart);
  if (
    structuredContent !== undefined &&
    !content.some(({ type }) => type === 'text')
  )
    parts.push(text(JSON.stringify(structuredContent)));
  const said = parts.filter((part) => part.type !== 'text' || part.text);
  return { content: said.length > 0 ? said : '', isError };
}

export function promptParts({ messages }: GetPromptResult): ContentPart[] {
  return messages.map(({ content }) => toPart(content));
}

export function resourcePart(
  resource: ReadResourceResult['contents'][number],
): ContentPart {
  if ('text' in resource) return text(resource.text);
  const { mimeType = 'binary', blob } = resource;
  return mimeType.startsWith('text/')
    ? text(Buffer.from(blob, 'base64').toString())
    : binary(mimeType, blob);
}

function toPart(block: ContentBlock): ContentPart {
  switch (block.type) {
    case 'text':
      return text(block.text);
    case 'resource':
      return resourcePart(block.resource);
    case 'resource_link':
      return text(`Resource ${block.name}: ${block.uri}`);
    default:
      return binary(block.mimeType, block.data);
  }
}

function binary(mediaType: string, data: string): ContentPart {
  const isImage = IMAGE_TYPES.test(mediaType);
  if (isImage && data.length <= MAX_IMAGE_CHARS)
    return { type: 'image', mediaType, data };
  const why = isImage ? ': it is over 5 MiB in Base64' : '';
  return text(
    `(${Buffer.byteLength(data, 'base64')} bytes of ${mediaType}, which cannot be shown${why})`,
  );
}

function text(value: string): ContentPart {
  return { type: 'text', text: value };
}
