import { expect, test } from 'bun:test';
import {
  codeCell,
  docx,
  image,
  notebook,
  paragraph,
  pdf,
  xlsx,
} from '../support/documents.ts';
import { call, machine } from '../support/minicode.ts';

test('the compiled program reads every format, and edits a notebook', async () => {
  const files = {
    'a.pdf': pdf(['你好世界']),
    'a.docx': await docx(paragraph('from Word')),
    'a.xlsx': await xlsx({ A: '<row><c s="1"><v>45351</v></c></row>' }),
    'a.ipynb': notebook([codeCell('c1', 'old')]),
    'a.jpg': await image(8, 8, 'jpeg'),
  };
  using box = machine({
    files: { ...files, 'b.png': await image(4, 4) },
    script: [
      ...Object.keys(files).map((file_path) => call('Read', { file_path })),
      call('NotebookEdit', {
        notebook_path: 'a.ipynb',
        cell_id: 'c1',
        new_source: 'fresh',
      }),
      { text: 'done' },
    ],
  });
  const { code, stderr } = await box.prompt('see @b.png', [
    '--allow',
    'NotebookEdit',
  ]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const sent = JSON.stringify(box.server.requests.at(-1));
  for (const text of [
    '你好世界',
    'from Word',
    '2024-02-29',
    'Cell c1 (code)',
    'output\\nprinted',
    'data:image/jpeg',
    'data:image/png',
  ]) {
    expect(sent).toContain(text);
  }
  expect(JSON.parse(await box.read('a.ipynb')).cells[0]).toMatchObject({
    source: ['fresh'],
    outputs: [],
  });
});
