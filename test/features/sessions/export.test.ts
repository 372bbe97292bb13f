import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { renderSession } from '../../../src/features/sessions/export/index.ts';

const PIECES = [
  '```',
  '````',
  '~~~',
  '\n',
  '\n\n',
  ' ',
  '- ',
  '"',
  'word',
  '<!--',
  '</pre>',
  '<script>x()</script>',
  '<img src=x.png onerror=x()>',
  '![a](pic.png)',
  '[a](javascript:x())',
  '[a](JAVA&#83;CRIPT:x)',
];
const awkward = fc
  .array(fc.constantFrom(...PIECES))
  .map((pieces) => pieces.join(''));

function conversation(text) {
  const parts = [{ type: 'text', text }];
  return [
    { role: 'user', parts },
    {
      role: 'assistant',
      parts: [
        { type: 'reasoning', text },
        ...parts,
        { type: 'call', id: 'a', name: 'Read', input: {} },
      ],
    },
    {
      role: 'tool',
      callId: 'a',
      name: text,
      title: text,
      parts,
      isError: false,
    },
    { role: 'user', parts: [{ type: 'text', text: 'the end' }] },
  ];
}

test('no text becomes a script, a resource or a script link in the page', async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      expect(renderSession('html', text, conversation(text))).not.toMatch(
        /<script|<img|<a href|<!--/i,
      );
    }),
    { seed: 4, numRuns: 300 },
  );
});

test('no text swallows the rest of the Markdown, or becomes HTML', async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      const html = Bun.markdown.html(
        renderSession('md', text, conversation(text)),
      );
      expect(html).toEndWith('<h2>User</h2>\n<p>the end</p>\n');
      expect(html).not.toMatch(/<script|<!--/);
    }),
    { seed: 4, numRuns: 300 },
  );
});

test('the page renders Markdown and keeps web links', () => {
  const page = renderSession(
    'html',
    't',
    conversation('**b** [a](https://example.com)'),
  );
  expect(page).toContain(
    '<strong>b</strong> <a href="https://example.com">a</a>',
  );
});
