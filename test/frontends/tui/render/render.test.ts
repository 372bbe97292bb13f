import { expect, test } from 'bun:test';
import { visibleWidth } from '@earendil-works/pi-tui';
import * as fc from 'fast-check';
import { createRenderer } from '../../../../src/frontends/tui/render/index.ts';
import { createTheme } from '../../../../src/frontends/tui/render/theme.ts';
import { RENDER_PHRASES } from '../../../../src/frontends/tui/render/zh.ts';
import { createTranslator } from '../../../../src/protocol/language.ts';

const renderer = (env = { TERM: 'dumb' }, t = (text) => text) =>
  createRenderer(createTheme({ env }), t);
const call = (more) => ({
  kind: 'call',
  name: 'Bash',
  title: 'make',
  status: 'done',
  output: '',
  ...more,
});
const numbered = (count, sign = '') =>
  Array.from({ length: count }, (_, n) => `${sign}line ${n + 1}`).join('\n');
const reply = (text) => ({ kind: 'text', text });

const text = fc
  .array(
    fc.constantFrom(
      ...[
        'word',
        ' ',
        '\n',
        '\n\n',
        '\t',
        '\r',
        '汉字宽度',
        '👨‍👩‍👧',
        '🇨🇳',
        '❤️',
        'e\u0301',
        'x'.repeat(30),
      ],
      ...[
        '\x1b[31m',
        '\x1b[2J',
        '\x1b]52;c;eA==\x07',
        '\x1b',
        '\x9b',
        '\0',
        '\u202e',
        '\u2028',
      ],
      ...[
        '&#27;[31m',
        '&#x1B;',
        '&#X9b;',
        '&#7;',
        '&#9;',
        '&#10;',
        '&#x202e;',
        '&Tab;',
        '&rlm;',
        '&#',
        '27;',
        '&amp;',
      ],
      ...[
        '[a](http://a/&#27;[2J)',
        '<http://a/&#7;>',
        '![&#27;](b)',
        '\n```ts\n',
        '\n```\n',
        '`',
        '**',
        '$',
        '\\',
      ],
      ...[
        '\n- ',
        '\n> > > ',
        '\n- - - - - - - - - - - a',
        '\n# ',
        '\n+',
        '\n-',
        '\n|a|汉|c|d|e|\n|-|-|-|-|-|\n|',
        '|',
        '\n@@ -99 +99999 @@\n',
      ],
    ),
    { maxLength: 25 },
  )
  .map((parts) => parts.join(''));

test('no line is too wide or carries a foreign control character', () => {
  const code = '([013479]|2[2-9]|39|38;5;\\d+)';
  const themed = new RegExp(`\x1b\\[${code}(;${code})*m`, 'g');
  const render = renderer({});
  fc.assert(
    fc.property(
      text,
      text,
      fc.oneof(fc.constant(20), fc.integer({ min: 1, max: 90 })),
      fc.boolean(),
      fc.boolean(),
      (a, b, width, expanded, live) => {
        const views = [
          { kind: 'text', text: a },
          { kind: 'diff', path: b, patch: a },
          { kind: 'terminal', command: a, output: b, exitCode: 1 },
          { kind: 'checklist', items: [{ text: a, status: 'pending' }] },
        ];
        const items = [
          ...['user', 'text', 'reasoning', 'notice'].map((kind) => ({
            kind,
            text: a,
            images: [],
            level: 'error',
          })),
          ...[undefined, ...views].map((view) =>
            call({ name: b, title: a, output: a, view }),
          ),
        ];
        const lines = [
          ...views.flatMap((view) => render.view(view, width)),
          ...items.flatMap((item) =>
            render.item(item, width, { expanded, live }),
          ),
        ];
        for (const line of lines) {
          expect(visibleWidth(line)).toBeLessThanOrEqual(width);
          expect(line.replace(themed, '')).not.toMatch(
            /[\p{Cc}\p{Bidi_Control}\p{Zl}]/u,
          );
        }
      },
    ),
    { seed: 5, numRuns: 1000 },
  );
});

test('an approval spells out what is invisible, and marks each new line', () => {
  const command = 'echo \x1b[8ma\u202e\rb\nls';
  expect(
    renderer().view({ kind: 'terminal', command, output: '' }, 80),
  ).toEqual(['$ echo <U+001B>[8ma<U+202E><U+000D>b', '> ls']);
});

test('an approval keeps every character of a long line', () => {
  const line = 'rm  -r 汉字 '.repeat(50);
  expect(renderer().view({ kind: 'text', text: line }, 21).join('')).toBe(line);
});

test('a diff reads without colour', () => {
  const patch = '@@ -9,2 +9,2 @@\n a\n-b\n+c\n@@ -20 +20,2 @@\n d\n+e\n';
  expect(renderer().view({ kind: 'diff', path: 'f', patch }, 40)).toEqual([
    'f +2 -1',
    ' 9   a',
    '10 - b',
    '10 + c',
    '   ⋮ ',
    '20   d',
    '21 + e',
  ]);
});

test('a command folds to its last lines, in either language', () => {
  const item = call({
    status: 'running',
    view: { kind: 'terminal', command: 'make', output: numbered(10) },
  });
  expect(renderer().item(item, 60, {})).toEqual([
    '',
    '● Bash make',
    '  │ … +7 lines · Ctrl+O to expand',
    '  │ line 8',
    '  │ line 9',
    '  │ line 10',
  ]);
  expect(renderer().item(item, 60, { expanded: true })).toHaveLength(12);
  const chinese = renderer(undefined, createTranslator(RENDER_PHRASES));
  expect(chinese.item(item, 60, {})[2]).toBe('  │ … 另有 7 行 · Ctrl+O 展开');
});

test('a long edit folds after twenty lines', () => {
  const view = {
    kind: 'diff',
    path: 'f',
    patch: `@@ -0,0 +1,50 @@\n${numbered(50, '+')}`,
  };
  expect(renderer().item(call({ view }), 60, {}).slice(-2)).toEqual([
    '  │ 20 + line 20',
    '  │ … +30 lines · Ctrl+O to expand',
  ]);
});

test('code is coloured before its fence closes, unless NO_COLOR is set', () => {
  const item = reply('```ts\nconst a = "<&>";');
  const draw = (env) => renderer(env).item(item, 60, { live: true })[2];
  expect(draw({})).toContain('\x1b[38;5;134mconst');
  expect(draw({ NO_COLOR: '1' })).toBe('  const a = "<&>";');
});

test('a long reply has each line once, streamed or whole', () => {
  const code = numbered(3000, '# ');
  const source = `${'A paragraph.\n\n'.repeat(600)}\`\`\`py\n${code}\n\`\`\`\n\nEnd.`;
  const render = renderer();
  for (let end = 1; end < source.length; end += 1999) {
    render.item(reply(source.slice(0, end)), 60, { live: true });
  }
  const lines = render.item(reply(source), 60, {});
  expect(lines).toEqual(renderer().item(reply(source), 60, {}));
  expect(lines.map((line) => line.slice(2)).join('\n')).toBe(
    `\n${'A paragraph.\n\n'.repeat(600)}─── py\n${code}\n───\n\nEnd.`,
  );
});

test('Markdown too deep to parse is shown as it is', () => {
  const text = '>'.repeat(12_000);
  const lines = renderer().item(reply(text), 60, {});
  expect(lines.map((line) => line.slice(2)).join('')).toBe(text);
});

test('output that fits three rows is wrapped, not cut', () => {
  const item = call({ output: 'x'.repeat(20) });
  expect(renderer().item(item, 20, {}).slice(2)).toEqual([
    `  │ ${'x'.repeat(16)}`,
    '  │ xxxx',
  ]);
});
