import { expect, test } from 'bun:test';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { agent } from '../../support/agent.ts';
import {
  codeCell,
  docx,
  image,
  notebook,
  paragraph,
  pdf,
} from '../../support/documents.ts';
import { call } from '../../support/minicode.ts';
import { tempDir } from '../../support/temp.ts';
import { project } from './project.ts';

test('following the notes reads each line of a document once', async () => {
  const words = Array.from({ length: 600 }, (_, at) => `word${at}`);
  const pages = Array.from({ length: 12 }, (_, at) =>
    words.slice(at * 50, at * 50 + 50).join('\n'),
  );
  const { run } = project(
    { 'a.pdf': pdf(pages), 'a.docx': await docx(paragraph(words.join(' '))) },
    { resultLimit: 2000 },
  );
  for (const file_path of ['a.pdf', 'a.docx']) {
    const seen = [];
    for (let next = [0, undefined, 1]; next; ) {
      const text = await run('Read', {
        file_path,
        pages: next[1],
        offset: Number(next[2]),
      });
      expect(text.length).toBeLessThan(2000);
      seen.push(...text.match(/word\d+/g));
      next = /Read on with (?:pages="(.*)" )?offset=(\d+)/.exec(text);
    }
    expect(seen).toEqual(words);
  }
});

test('pages are chosen and checked, and one without text is explained', async () => {
  const { run } = project({ 'a.pdf': pdf(['a', 'b', '']) });
  const read = (pages) => run('Read', { file_path: 'a.pdf', pages });
  expect(await read('2')).toBe('## Page 2 of 3\nb');
  expect(await read('3-9')).toContain('scanned');
  await expect(read('4')).rejects.toThrow('ends at page 3');
  for (const bad of ['0', '3-1', 'x', '1 2'])
    await expect(read(bad)).rejects.toThrow('pages must');
});

test('NotebookEdit changes what it names, and no other byte', async () => {
  const edit = fc.record({
    edit_mode: fc.constantFrom('replace', 'insert', 'delete'),
    cell_type: fc.constantFrom('code', 'markdown', 'raw'),
    lines: fc.array(
      fc
        .string({ unit: 'grapheme' })
        .map((text) => `${text.replaceAll('\n', '')}\n`),
      { maxLength: 3 },
    ),
    at: fc.nat(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(0, 1, 4, '\t'),
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom('', '\uFEFF'),
      fc.array(edit, { maxLength: 6 }),
      async (indent, lineEnd, bom, edits) => {
        const cells = [codeCell('a', 'x'), codeCell('b', 'y')];
        const print = () =>
          bom + notebook(cells, indent).replaceAll('\n', lineEnd);
        const { run, text } = project({ 'n.ipynb': print() });
        for (const { edit_mode, cell_type, lines, at } of edits) {
          if (cells.length === 0 && edit_mode !== 'insert') continue;
          const index = at % (cells.length || 1);
          const old = cells[index];
          const { content } = await run('NotebookEdit', {
            notebook_path: 'n.ipynb',
            cell_id: old?.id,
            edit_mode,
            cell_type,
            new_source: lines.join(''),
          });
          const isCode = cell_type === 'code';
          const cell = {
            cell_type,
            execution_count: isCode ? null : undefined,
            id: /cell (\w+)/.exec(content)[1],
            metadata: {},
            outputs: isCode ? [] : undefined,
            source: lines,
          };
          if (edit_mode === 'insert') cells.splice(index + 1, 0, cell);
          else if (edit_mode === 'delete') cells.splice(index, 1);
          else cells[index] = cell;
          expect(text('n.ipynb')).toBe(print());
        }
      },
    ),
    { seed: 7, numRuns: 60 },
  );
});

test('a preview and an unknown id change nothing', async () => {
  const before = notebook([codeCell(undefined, 'old')]);
  const { run, preview, text } = project({ 'n.ipynb': before });
  const input = {
    notebook_path: 'n.ipynb',
    cell_id: 'cell-0',
    new_source: 'new',
  };
  expect((await preview('NotebookEdit', input)).patch).toContain('+    "new"');
  await expect(run('NotebookEdit', { ...input, cell_id: 'z' })).rejects.toThrow(
    'No cell',
  );
  expect(text('n.ipynb')).toBe(before);
});

async function attached(prompt, options = {}) {
  const png = await image(2, 2);
  const files = { 'a.PNG': png, 'b c.png': png };
  await using box = await agent({
    files,
    script: [{ text: 'ok' }],
    ...options,
  });
  await box.session.run(prompt);
  const { message } = box.events.find((event) => event.type === 'message');
  return message.parts.filter((part) => part.type === 'image').length;
}

test('@ attaches the images that exist and may be read', async () => {
  expect(await attached('看@a.PNG和 @"b c.png", @none.png')).toBe(2);
  expect(await attached('me@a.PNG')).toBe(0);
  const session = { atTerminal: true };
  expect(
    await attached('@a.PNG', {
      session,
      config: { permissions: { deny: ['Read(a.PNG)'] } },
    }),
  ).toBe(0);
  const outside = join(
    tempDir({ 'e.png': await image(2, 2), '.ssh/id.png': await image(2, 2) }),
  );
  expect(await attached(`@"${outside}/e.png"`)).toBe(0);
  expect(await attached(`@"${outside}/e.png"`, { session })).toBe(1);
  expect(
    await attached('@~/.ssh/id.png', {
      session,
      env: { HOME: outside, USERPROFILE: outside },
    }),
  ).toBe(0);
});

test('a model known to take text only is told so', async () => {
  await using box = await agent({
    files: { 'a.png': await image(2, 2) },
    env: { MINICODE_MODEL: 'deepseek-v4-pro' },
    script: [call('Read', { file_path: 'a.png' }), { text: 'ok' }],
  });
  await box.session.run('look');
  expect(box.results()[0].text).toContain('takes text only');
});
