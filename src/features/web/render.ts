import sniffEncoding from 'html-encoding-sniffer';
import { htmlToMarkdown, htmlToText } from '../../services/documents/html.ts';
import type { FetchedResponse } from './cache.ts';
import type { Format } from './inputs.ts';

const BINARY_TYPE =
  /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip))/;

export function renderHtml(html: string, format: Format, url: string): string {
  if (format === 'html') return html;
  return format === 'text' ? htmlToText(html) : htmlToMarkdown(html, url);
}

/** Anything but HTML is given as it is. Throws if it is not text. */
export function renderAnswer(
  { headers, body }: FetchedResponse,
  format: Format,
  url: string,
): string {
  const contentType = headers.get('content-type')?.toLowerCase() ?? '';
  const [type = ''] = contentType.split(';');
  const encoding = sniffEncoding(body, {
    transportLayerEncodingLabel: contentType.match(/charset="?([\w:.-]+)/)?.[1],
    defaultEncoding: 'utf-8',
  });
  const text = new TextDecoder(encoding as Bun.Encoding).decode(body);
  if (BINARY_TYPE.test(type) || text.includes('\0')) {
    throw new Error(
      `${url} is binary (${type || 'no stated type'}, ${body.length} bytes), not text. Download it with a command; Read takes images, PDF and Office files.`,
    );
  }
  const isHtml = type
    ? type.includes('html')
    : /^\s*<(!doctype )?html/i.test(text);
  return isHtml ? renderHtml(text, format, url) : text;
}
