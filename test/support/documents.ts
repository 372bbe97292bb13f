import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';

/** A page for each text. Chinese is set in a font that is not embedded. */
export function pdf(pages, trailer = '', annotations = '') {
  const draw = (line) =>
    /[一-鿿]/.test(line)
      ? `/C 9 Tf <${Buffer.from(line, 'utf16le').swap16().toString('hex')}> Tj T*`
      : `/L 9 Tf (${line}) Tj T*`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${5 + 2 * at} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    '<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>]>>',
    ...pages.flatMap((text, at) => {
      const body = `BT 12 TL 50 780 Td ${text.split('\n').map(draw).join(' ')} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</L 3 0 R/C 4 0 R>>>>/Annots[${annotations}]/Contents ${6 + 2 * at} 0 R>>`,
        `<</Length ${body.length}>>\nstream\n${body}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${index}trailer\n<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`;
}

/** `parts` are XML by kind of relationship; a digit may follow the kind. */
async function office(main, parts) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  const add = (name, text) => zip.add(name, new TextReader(text));
  const links = (names) =>
    `<Relationships>${names.map((name) => `<Relationship Id="${name}" Type="x/${name.replace(/\d/, '')}" Target="/x/${name}.xml"/>`).join('')}</Relationships>`;
  await add('_rels/.rels', links(['officeDocument']));
  await add('x/officeDocument.xml', main);
  await add('x/_rels/officeDocument.xml.rels', links(Object.keys(parts)));
  for (const [name, xml] of Object.entries(parts))
    await add(`x/${name}.xml`, xml);
  return Buffer.from(await zip.close());
}

export const paragraph = (text, properties = '') =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export const docx = (body, parts = {}) =>
  office(
    `<w:document xmlns:w="w"><w:body>${body}</w:body></w:document>`,
    parts,
  );

/** Rows of XML by sheet name. Styles 1 to 3: a date, a Chinese date, percent. */
export function xlsx(sheets, properties = '') {
  const list = Object.keys(sheets).map(
    (name, at) => `<sheet name="${name}" r:id="worksheet${at}"/>`,
  );
  return office(
    `<workbook xmlns:r="r"><workbookPr ${properties}/><sheets>${list.join('')}</sheets></workbook>`,
    {
      sharedStrings: '<sst><si><r><t>a|</t></r><r><t>b</t></r></si></sst>',
      styles:
        '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy年m月d日"/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="9"/></cellXfs></styleSheet>',
      ...Object.fromEntries(
        Object.values(sheets).map((rows, at) => [
          `worksheet${at}`,
          `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
        ]),
      ),
    },
  );
}

export const codeCell = (id, source) => ({
  cell_type: 'code',
  execution_count: 1,
  id,
  metadata: {},
  outputs: [{ output_type: 'stream', text: ['\x1b[31mprinted\x1b[0m\n'] }],
  source: [source],
});

export const notebook = (cells, indent = 1) =>
  JSON.stringify(
    { cells, metadata: { big: 0 }, nbformat: 4, nbformat_minor: 5 },
    null,
    indent,
  ).replace(/("big": ?)0/, '$112345678901234567890.0');

const DOT =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export const image = (width, height, format = 'png') =>
  new Bun.Image(Buffer.from(DOT, 'base64'))
    .resize(width, height)
    [format]()
    .buffer();
