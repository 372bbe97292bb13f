import { expect, test } from 'bun:test';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

/** The result of each call, made in one turn. */
async function resultsOf(files, calls, more = {}) {
  await using run = await agent({
    files,
    script: [...calls, 'Done.'],
    ...more,
  });
  await run.session.run('Look.');
  return run.results().map(({ text }) => text);
}

const many = (count, entry) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));

const LARGE = {
  ...many(300, (n) => [
    `src/part${n}.ts`,
    `import { sharedHelper } from './zcore';\nexport function partNumber${n}(first: string, second: number) {\n  return sharedHelper();\n}\n`,
  ]),
  'src/zcore.ts': 'export function sharedHelper() {}\n',
  'src/billing.ts':
    'export class Ledger {\n  total = 0;\n  refundInvoice(id: string) {\n  }\n}\n',
};

test('a small folder is listed whole', async () => {
  const [text] = await resultsOf(
    {
      'a.py': 'def f(x):\n    pass\n',
      'B.PY': 'class B: pass\n',
      'c.md': '# C',
    },
    [call('Outline', {})],
  );
  expect(text.split('\n').sort()).toEqual([
    '  1 class B',
    '  1-2 def f(x)',
    'B.PY',
    'a.py',
  ]);
});

test('a large project is ranked by use and by the query, within the budget', async () => {
  const [plain, asked] = await resultsOf(
    LARGE,
    [call('Outline', {}), call('Outline', { query: 'refunding invoices' })],
    { config: { contextWindow: 8000 } },
  );
  expect(plain).toStartWith('src/zcore.ts\n  1 export function sharedHelper()');
  expect(plain).toContain('of 302 files');
  expect(plain.length).toBeLessThan(4000);
  expect(asked).toStartWith(
    'src/billing.ts\n  1-5 export class Ledger\n    3-4 refundInvoice(id: string)',
  );
});

test('a symbol is found by its name, also one that a scan misses', async () => {
  const [method, field, none] = await resultsOf(
    LARGE,
    ['Ledger.refundInvoice', 'total', 'refundOrder'].map((query) =>
      call('Outline', { query }),
    ),
  );
  expect(method).toContain('3-4 refundInvoice(id: string)');
  expect(method).not.toContain('partNumber');
  expect(field).toContain('2 total = 0');
  expect(none).toStartWith('No declaration named refundOrder');
  expect(none).toContain('refundInvoice');
});

test('ignored, denied and linked files stay out', async () => {
  const secret = 'def hidden_name(): pass\n';
  await using run = await agent({
    files: {
      '.gitignore': 'build/\n',
      'build/a.py': secret,
      'node_modules/a/a.py': secret,
      'private/a.py': secret,
      'open.py': 'def shown(): pass\n',
    },
    config: { permissions: { deny: ['Read(private/**)'] } },
    script: [
      call('Outline', {}),
      call('Outline', { query: 'hidden_name' }),
      call('Outline', { path: 'private/a.py' }),
      'Done.',
    ],
  });
  symlinkSync(
    join(tempDir({ 'a.py': secret }), 'a.py'),
    join(run.cwd, 'link.py'),
  );
  await run.session.run('Look.');
  const [map, found, named] = run.results().map(({ text }) => text);
  expect(map).toBe('open.py\n  1 def shown()');
  expect(found).toStartWith(
    'No declaration named hidden_name was found. The word is in 0 files.',
  );
  expect(named).toContain('Permission denied');
});

test('the map follows changes to the files', async () => {
  await using run = await agent({
    files: { 'a.py': 'def one(): pass\n', 'b.py': 'def gone(): pass\n' },
    script: [call('Outline', {}), 'Done.', call('Outline', {}), 'Done.'],
  });
  await run.session.run('Look.');
  writeFiles(run.cwd, { 'a.py': 'def two(): pass\n' });
  rmSync(join(run.cwd, 'b.py'));
  await run.session.run('Again.');
  expect(run.results()[1].text).toBe('a.py\n  1 def two()');
});

test('a file gives the same outline however it was saved', async () => {
  const text = 'def first(a):\n    pass\n';
  const files = {
    'bom/a.py': `\uFEFF${text}`,
    'crlf/a.py': text.replaceAll('\n', '\r\n'),
    'wide/a.py': Buffer.from(`\uFEFF${text}`, 'utf16le'),
  };
  const [found] = await resultsOf(files, [call('Outline', { query: 'first' })]);
  expect(found.match(/ {2}1-2 def first\(a\)/g)).toHaveLength(3);
});

test('Read of a long file gives the outline of the rest, and reads on without a gap', async () => {
  const source = Array.from(
    { length: 60 },
    (_, n) => `def step${n}(value):\n${'    value += 1\n'.repeat(20)}`,
  ).join('');
  const [first, ranged] = await resultsOf(
    { 'long.py': source },
    [
      call('Read', { file_path: 'long.py' }),
      call('Read', { file_path: 'long.py', limit: 5 }),
    ],
    { config: { contextWindow: 12_000 } },
  );
  expect(first).toEndWith('1240-1260 def step59(value)');
  expect(first).not.toContain(' def step0(');
  const [, last, next] = /(\d+)\t.*\n\[Showing .* offset=(\d+)/.exec(first);
  expect(Number(next)).toBe(Number(last) + 1);
  expect(ranged).not.toContain('Outline');
});
