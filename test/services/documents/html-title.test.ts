import { expect, test } from 'bun:test';
import {
  htmlToMarkdown,
  htmlToText,
} from '../../../src/services/documents/html.ts';

test.each([htmlToMarkdown, htmlToText])(
  'a title stands apart from the text',
  (convert) => {
    const page =
      '<html><head><title>Shop</title></head><body>Sold out</body></html>';
    expect(convert(page)).toBe('Shop\n\nSold out');
  },
);
