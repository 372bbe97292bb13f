import { expect, test } from 'bun:test';
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { makePatch } from '../../../src/features/files/patch.ts';
import { project } from './project.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const CHINESE = '// 计算所有订单的总金额，并返回结果\n';

test.each([
  ['a stray byte', 'x=1\n\xe9\n', 'x=1', 'x=2', 'x=2\n\xe9\n'],
  [
    'a stray byte after a BOM',
    '\xef\xbb\xbfa\xe9b\xe9c',
    'b',
    'B',
    '\xef\xbb\xbfa\xe9B\xe9c',
  ],
  ['CRLF', 'a\r\nb\r\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\n'],
  ['CRLF in the call', 'a\nb\n', 'a\r\nb', 'c\r\nd', 'c\nd\n'],
  ['mixed ends', 'one\r\ntwo\nthree\r\n', 'two', '2', 'one\r\n2\nthree\r\n'],
  [
    'mixed ends inside',
    'a\r\nb\nc\r\nd',
    'a\nb\nc\nd',
    'A\nb\nc\nD',
    'A\r\nb\nc\r\nD',
  ],
  ['a last line with no end', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['a BOM', '\xef\xbb\xbfx=1', 'x=1', 'x=2', '\xef\xbb\xbfx=2'],
  ['dollar signs', 'a', 'a', "$$ $& $'", "$$ $& $'"],
  [
    'too little indentation',
    '\tif (a) {\n\t\tb;\n\t}\n',
    'if (a) {\n\tb;\n}',
    'if (c) {\n\td;\n\n\te;\n}',
    '\tif (c) {\n\t\td;\n\n\t\te;\n\t}\n',
  ],
  [
    'too much indentation',
    'a\r\n  b\r\n',
    '  a\n    b\n',
    '  c\n    b\n',
    'c\r\n  b\r\n',
  ],
])('%s', async (_, before, old, replacement, after) => {
  const { edit, bytes } = project({ f: latin1(before) });
  await edit(old, replacement);
  expect(bytes().toString('latin1')).toBe(after);
});

test('GBK stays GBK, and a character that would be lost is refused', async () => {
  const gbk = project({ f: iconv.encode(`${CHINESE}int a;\n`, 'gbk') });
  await gbk.edit('int a;', '// 新增\nint a;');
  expect(gbk.bytes()).toEqual(
    iconv.encode(`${CHINESE}// 新增\nint a;\n`, 'gbk'),
  );
  const western = project({ f: latin1('Le café est très bon\n') });
  await expect(western.edit('bon', '好')).rejects.toThrow(
    '"好" might be saved wrongly',
  );
  expect(western.bytes()).toEqual(latin1('Le café est très bon\n'));
});

test('an edit across invalid bytes is refused', async () => {
  const { edit } = project({ f: latin1('\xef\xbb\xbfa\xe9b') });
  await expect(edit('a\uFFFDb', 'A\uFFFDB')).rejects.toThrow('not valid utf-8');
});

test('a shifted match is reported', async () => {
  const { content } = await project({ f: '\ta\n\tb\n' }).edit('a\nb', 'c');
  expect(content).toContain('indentation');
});

test.each([
  ['\ta\n\tb\n\t\ta\n\t\tb\n', 'a\nb', 'more than one place (line 1, 3)'],
  ['x\ny\nx\n', 'x', 'more than one place (line 1, 3)'],
  ['aaa', 'aa', 'more than one place'],
  ['a\nb\n', '1\ta\n2\tb', 'line numbers'],
  ['a\nb\n', 'a\\nb', 'real line breaks'],
  [
    'a\nconst total = sum(items);\n',
    'const total = sum(item);',
    'line 2. Copy it exactly, spaces and tabs too:\nconst total = sum(items);',
  ],
  ['\tif (a)\n\t\tb;\n', '    if (a)\n        b;', '\tif (a)\n\t\tb;'],
  ['port = 7\n', 'zzz', /^Nothing was changed.*holds:\nport = 7\n$/],
  ['port = 7\n'.repeat(99), 'zzz', 'Read the file'],
  ['a', '', 'old_string is empty'],
  ['new', 'new', 'the same'],
])('%j with old text %j is refused helpfully', async (before, old, message) => {
  const { edit, text } = project({ f: before });
  await expect(edit(old, 'new')).rejects.toThrow(message);
  expect(text()).toBe(before);
});

test.skipIf(process.platform === 'win32')(
  'links and mode survive',
  async () => {
    const { dir, edit, text } = project({ real: 'a' });
    chmodSync(join(dir, 'real'), 0o755);
    symlinkSync('real', join(dir, 'f'));
    await edit('a', 'b');
    expect(text('real')).toBe('b');
    expect(lstatSync(join(dir, 'f')).isSymbolicLink()).toBe(true);
    expect(statSync(join(dir, 'real')).mode & 0o777).toBe(0o755);
  },
);

test('MultiEdit applies all in order, or none', async () => {
  const { run, text } = project({ f: 'a a b' });
  const edits = [
    { old_string: 'a', new_string: 'c', replace_all: true },
    { old_string: 'c b', new_string: 'd' },
  ];
  const failing = [...edits, { old_string: 'z', new_string: '' }];
  await expect(
    run('MultiEdit', { file_path: 'f', edits: failing }),
  ).rejects.toThrow('Edit 3 of 3 failed');
  expect(text()).toBe('a a b');
  await run('MultiEdit', { file_path: 'f', edits });
  expect(text()).toBe('c d');
});

test('a preview shows the diff and changes nothing', async () => {
  const before = '1\n2\n3\n4\n5\n6\n7\n8\n9\n';
  const { preview, text } = project({ f: before });
  const view = await preview('Edit', {
    file_path: 'f',
    old_string: '5',
    new_string: 'x',
  });
  expect(view.patch).toBe('@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n 8');
  expect(text()).toBe(before);
});

test('a patch turns the old text into the new', async () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'b\n', '\n', '😀', '😁'),
    maxLength: 30,
    size: 'max',
  });
  await fc.assert(
    fc.property(text, text, text, text, (head, a, b, tail) => {
      fc.pre(a !== b);
      const patch = makePatch(head + a + tail, head + b + tail);
      expect(applyPatch(head + a + tail, `--- f\n+++ f\n${patch}\n`)).toBe(
        head + b + tail,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('far-apart changes in a big file give small hunks', () => {
  const before = Array.from({ length: 100_000 }, (_, n) => `line ${n}\n`).join(
    '',
  );
  const after = before
    .replace('line 5\n', 'a\nb\n')
    .replace('line 70000\n', '')
    .concat('end\n');
  const patch = makePatch(before, after);
  expect(patch.match(/^@@.*/gm)).toEqual([
    '@@ -3,7 +3,8 @@',
    '@@ -69998,7 +69999,6 @@',
    '@@ -99998,3 +99998,4 @@',
  ]);
  expect(applyPatch(before, `--- f\n+++ f\n${patch}\n`)).toBe(after);
});

test('an edit changes the bytes that it names, and no others', async () => {
  // `odd` is bytes that do not survive decoding and encoding.
  const formats = fc.constantFrom(
    { encoding: 'utf-8', sample: CHINESE },
    { encoding: 'utf-8', sample: `\uFEFF${CHINESE}`, odd: [0xe9, 0x20] },
    { encoding: 'utf-16le', sample: `\uFEFF${CHINESE}` },
    { encoding: 'utf-16be', sample: `\uFEFF${CHINESE}` },
    { encoding: 'gbk', sample: CHINESE },
    {
      encoding: 'shift_jis',
      sample: '// 注文の合計金額を計算して、結果を返します\n',
      odd: [0x87, 0x90],
    },
    {
      encoding: 'windows-1251',
      sample: '// вычисляет общую сумму всех заказов\n',
    },
  );
  const filler = fc.array(
    fc.constantFrom('a', ' ', '\t', '$&', '\n', '\r\n', 'WIDE', 'ODD'),
  );
  const named = fc.string({ unit: fc.constantFrom('x', '$', '\n', 'WIDE') });
  const ends = fc.constantFrom('\n', '\r\n');
  await fc.assert(
    fc.asyncProperty(
      formats,
      filler,
      filler,
      named,
      named,
      ends,
      async (format, head, tail, old, replacement, end) => {
        fc.pre(old !== replacement);
        const wide = (text) =>
          text.replaceAll('WIDE', format.sample.slice(4, 8));
        const encode = (part) =>
          part === 'ODD'
            ? Buffer.from(format.odd ?? [])
            : iconv.encode(wide(part), format.encoding, { addBOM: false });
        const file = (middle) =>
          Buffer.concat(
            [
              format.sample,
              format.sample.slice(1).repeat(5),
              ...head,
              `<${middle}>\n`.replaceAll('\n', end),
              ...tail,
            ].map(encode),
          );
        const { edit, bytes } = project({ f: file(old) });
        await edit(wide(`<${old}>`), wide(`<${replacement}>`));
        expect(bytes()).toEqual(file(replacement));
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
