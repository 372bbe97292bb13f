import { expect, test } from 'bun:test';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { loadImage } from '../../../src/services/documents/image.ts';
import { sectionsOf } from '../../../src/services/documents/index.ts';
import { parseNotebook } from '../../../src/services/documents/notebook.ts';
import { docx, image, paragraph, pdf, xlsx } from '../../support/documents.ts';
import { tempDir } from '../../support/temp.ts';

const saved = async (name, bytes) =>
  join(tempDir({ [name]: await bytes }), name);
const convert = async (name, bytes) =>
  Array.fromAsync(sectionsOf(await saved(name, bytes)));

test('a PDF is split by page, and keeps Chinese in a font not embedded', async () => {
  expect(await convert('a.PDF', pdf(['one\ntwo', '你好世界']))).toEqual([
    { page: 1, title: 'Page 1 of 2', markdown: 'one\ntwo' },
    { page: 2, title: 'Page 2 of 2', markdown: '你好世界' },
  ]);
});

test('a docx keeps headings, lists, tables and notes, but no deleted text', async () => {
  const cell = (text, more = '') => `<w:tc>${more}${paragraph(text)}</w:tc>`;
  const item = '<w:numPr><w:numId w:val="1"/></w:numPr>';
  const body = `${paragraph('Plan', '<w:pStyle w:val="1"/>')}${paragraph('x', item)}${paragraph('y', item)}
    <w:p><w:del><w:r><w:t>gone</w:t></w:r></w:del><w:r><w:t>kept</w:t><w:footnoteReference w:id="2"/></w:r></w:p>
    <w:tbl><w:tr>${cell('a', '<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>')}${cell('b')}</w:tr><w:tr>${cell(1)}${cell(2)}${cell(3)}</w:tr></w:tbl>`;
  const [{ markdown }] = await convert(
    'a.docx',
    docx(body, {
      styles:
        '<w:styles><w:style w:styleId="1"><w:name w:val="heading 2"/></w:style></w:styles>',
      numbering:
        '<w:numbering><w:abstractNum w:abstractNumId="0"><w:lvl/></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
      footnotes: `<w:footnotes><w:footnote w:id="2">${paragraph('why')}</w:footnote></w:footnotes>`,
    }),
  );
  expect(markdown).toBe(
    '## Plan\n\n1. x\n\n2. y\n\nkept[^footnote2]\n\n| a |  | b |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n\n[^footnote2]: why',
  );
});

test('a docx is numbered as Word shows it', async () => {
  const level = (format, text, start = 1) =>
    `<w:lvl><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const list = (id, definition, more = '') =>
    `<w:num w:numId="${id}"><w:abstractNumId w:val="${definition}"/>${more}</w:num>`;
  const numbering = `<w:numbering>
    <w:abstractNum w:abstractNumId="0">${level('decimal', '%1.', 4)}${level('decimal', '%1.%2')}${level('lowerLetter', '(%3)', 26)}${level('lowerRoman', '%4)', 48)}</w:abstractNum>
    <w:abstractNum w:abstractNumId="1">${level('chineseCounting', '第%1条', 19)}</w:abstractNum>
    ${list(1, 0)}${list(2, 0)}${list(4, 1)}
    ${list(3, 0, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>')}</w:numbering>`;
  const items = '10 11 11 12 12 13 13 20 21 30 30 40 40'.split(' ');
  const body = items.map(([id, depth]) =>
    paragraph(
      'x',
      `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${id}"/></w:numPr>`,
    ),
  );
  const [{ markdown }] = await convert(
    'a.docx',
    docx(body.join(''), { numbering }),
  );
  expect(markdown.match(/\S+(?= x)/g).join(' ')).toBe(
    '4. 4.1 4.2 (z) (aa) xlviii) xlix) 5. 5.1 1. 2. 第十九条 第二十条',
  );
});

test('an xlsx shows every sheet, with values as they are formatted', async () => {
  const sections = await convert(
    'a.xlsx',
    xlsx({
      One: '<row r="3"><c r="B3" t="s"><v>0</v></c><c s="1"><v>45351</v></c><c s="2"><v>45351</v></c><c s="3"><v>0.25</v></c></row>',
      Two: '<row r="1048576"><c r="XFD1048576"><f>1+1</f></c></row>',
    }),
  );
  expect(sections[0].markdown).toEndWith(
    '| 3 | a\\|b | 2024-02-29 | 2024年2月29日 | 25% |',
  );
  expect(sections[1]).toEqual({
    title: 'Sheet Two',
    markdown: '|  | XFD |\n| --- | --- |\n| 1048576 | =1+1 |',
  });
  const [mac] = await convert(
    'a.xlsx',
    xlsx({ A: '<row><c s="1"><v>1</v></c></row>' }, 'date1904="1"'),
  );
  expect(mac.markdown).toContain('1904-01-02');
});

test('a long sheet loses no row between batches', async () => {
  const numbers = Array.from({ length: 9000 }, (_, at) => at + 1);
  const rows = numbers.map((n) => `<row><c><v>${n}</v></c></row>`).join('');
  const [long, empty] = await convert('a.xlsx', xlsx({ A: rows, B: '' }));
  expect(long.markdown.split('\n').slice(2)).toEqual(
    numbers.map((n) => `| ${n} | ${n} |`),
  );
  expect(empty.markdown).toBe('');
});

test('HTML becomes Markdown', async () => {
  expect((await convert('a.htm', '<h1>Hi</h1>'))[0].markdown).toContain('# Hi');
});

test.each(['pdf', 'docx', 'xlsx', 'ipynb'])(
  'a damaged or huge %s is refused',
  async (extension) => {
    const path = await saved(`a.${extension}`, 'nonsense');
    await expect(sectionsOf(path).next()).rejects.toThrow(
      `a.${extension} is damaged`,
    );
    truncateSync(path, 101 * 2 ** 20);
    await expect(sectionsOf(path).next()).rejects.toThrow('MiB, the limit');
  },
);

test('a file that unpacks past the limit is refused, whatever it declares', async () => {
  const bytes = await docx(' '.repeat(65 * 2 ** 20));
  await expect(convert('a.docx', bytes)).rejects.toThrow(
    'unpacks to over 64 MiB',
  );
  // The size is 22 bytes before the name in the zip's directory.
  bytes.writeUInt32LE(100, bytes.lastIndexOf('x/officeDocument.xml') - 22);
  await expect(convert('a.docx', bytes)).rejects.toThrow('is damaged');
});

test('an encrypted PDF is explained', async () => {
  const key = `<${'ab'.repeat(32)}>`;
  const locked = pdf(
    ['x'],
    `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`,
  );
  await expect(convert('a.pdf', locked)).rejects.toThrow('is encrypted');
});

test('a large WebP is sent as a smaller PNG, and a damaged image is refused', async () => {
  const { part, caption } = await loadImage(
    await saved('a.webp', image(4000, 100, 'webp')),
  );
  expect(caption).toBe('4000×100, shown at 2000×50');
  expect(
    await new Bun.Image(Buffer.from(part.data, 'base64')).metadata(),
  ).toMatchObject({ width: 2000, format: 'png' });
  await expect(loadImage(await saved('a.png', 'no'))).rejects.toThrow(
    'is damaged',
  );
});

test('a filled PDF form shows its values, beside their labels', async () => {
  const field = (y, rest) =>
    `<</Subtype/Widget/Rect[150 ${y} 300 ${y + 10}]${rest}>>`;
  const box = (value) =>
    `/FT/Btn/V/${value}/AS/${value}/AP<</N<</Yes 3 0 R/Off 3 0 R>>>>`;
  const fields = [
    field(778, '/FT/Tx/T(f1_01)/V(Ada)'),
    field(700, '/FT/Ch/T(land)/TU(Country)/V(de)/Opt[[(de)(Germany)]]'),
    field(600, `/T(agree)${box('Yes')}`),
    field(500, `/T(news)${box('Off')}`),
    field(400, '/FT/Tx/T(blank)'),
    '<</Subtype/FreeText/Rect[0 0 9 9]/DA(/L 9 Tf)/Contents(typed on)>>',
  ];
  const [{ markdown }] = await convert(
    'a.pdf',
    pdf(['Name:'], '', fields.join('')),
  );
  expect(markdown.split('\n')).toEqual([
    'Name:',
    '',
    'Form fields and notes:',
    '- f1_01 (Name): Ada',
    '- land (Country): Germany',
    '- agree: [x]',
    '- news: [ ]',
    '- blank: (empty)',
    '- Note: typed on',
  ]);
});

test('a version 3 notebook is read, and an edit is told how to convert it', async () => {
  const outputs = [{ output_type: 'pyout', text: ['2'], png: 'AA==' }];
  const cells = [
    { cell_type: 'heading', level: 2, source: ['Sums'] },
    { cell_type: 'code', input: ['1 +\n', '1'], outputs },
  ];
  const text = JSON.stringify({ nbformat: 3, worksheets: [{ cells }] });
  expect((await convert('a.ipynb', text)).map((one) => one.markdown)).toEqual([
    '## Sums',
    '```\n1 +\n1\n```\n```output\n2\n[image/png not shown]\n```',
  ]);
  expect(() => parseNotebook(text)).toThrow('nbconvert');
});
