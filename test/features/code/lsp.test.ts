// With real servers: TypeScript 7's own, tsserver, pyright and clangd.
import { describe, expect, test } from 'bun:test';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandIn, runCommand } from '../../../src/agent/slash.ts';
import {
  applyEdits,
  Lines,
  offsetsOf,
} from '../../../src/services/lsp/positions.ts';
import { holds, textOf } from '../../support/property.ts';
import { edit, lsp, working } from './servers.ts';

const LOOKS_LIKE_ALIAS = '// engross as grossly\n';
const TYPESCRIPT = {
  'tsconfig.json':
    '{"compilerOptions":{"strict":true,"lib":["es5"],"types":[]}}',
  'price.ts':
    '// The total.\nexport function total(net: number): number {\n  return net;\n}\n',
  'index.ts': `export { total } from './price';\n${LOOKS_LIKE_ALIAS}`,
  'cart.ts':
    "import { total } from './index';\nexport const old: string = 1;\nexport const sum = total(1);\nexport const all = { total };\n",
  'bom.ts':
    "\uFEFFimport { total } from './price'; /* 😀 */ total(2);\r\ntotal(3);\r\n",
  'other.ts':
    'export function a(total: number) {\n  return total;\n}\nexport function b(total: string) {}\n',
};
const RENAME = lsp('rename', 'cart.ts', 'total', {
  new_name: 'gross',
  line: 3,
});

const bytesOf = ({ cwd }, files) =>
  Object.keys(files).map((name) => readFileSync(join(cwd, name), 'utf8'));

async function turn(files, packages, steps, options) {
  const run = await working({ files, packages, steps, ...options });
  await run.session.run('Go on.');
  return Object.assign(run, { texts: run.results().map(({ text }) => text) });
}

describe.each([
  ['tsc', { typescript: 'typescript' }],
  ['tsserver', { typescript: 'typescript-5' }],
])('%s', (server, packages) => {
  test('a changed signature reports its callers, and no old error', async () => {
    await using run = await turn(TYPESCRIPT, packages, [
      edit('price.ts', 'net: number', 'net: number, tax: number'),
    ]);
    expect(run.heard()).toContain(
      `Your changes caused 3 new errors (${server}):`,
    );
    expect(run.heard()).toContain(
      'cart.ts:3: Expected 2 arguments, but got 1.',
    );
    expect(run.heard()).not.toContain('cart.ts:2');
  });

  test('answers questions, renames through a re-export, and undo restores every byte', async () => {
    await using run = await turn(TYPESCRIPT, packages, [
      lsp('definition', 'cart.ts', 'total', { line: 3 }),
      lsp('references', 'price.ts', 'total'),
      lsp('hover', 'price.ts', 'total'),
      lsp('diagnostics', 'cart.ts'),
      lsp('rename', 'other.ts', 'total', { new_name: 'x' }),
      RENAME,
    ]);
    const [definition, references, hover, errors, unclear, renamed] = run.texts;
    expect(definition).toBe(
      'price.ts:2: export function total(net: number): number {',
    );
    expect(references).toContain('bom.ts:2: total(3);');
    expect(references).not.toContain('other.ts');
    expect(hover).toContain('function total(net: number): number');
    expect(errors).toBe(
      "cart.ts:2: Type 'number' is not assignable to type 'string'.",
    );
    expect(unclear).toContain('Give the line of one: 1, 4.');
    expect(renamed).toStartWith('Renamed total to gross in 4 files');
    expect(renamed).toEndWith('in: cart.ts, other.ts, price.ts');
    expect(bytesOf(run, TYPESCRIPT).slice(2, 5)).toEqual([
      `export { gross } from './price';\n${LOOKS_LIKE_ALIAS}`,
      TYPESCRIPT['cart.ts']
        .replaceAll('total', 'gross')
        .replace('= { gross }', '= { total: gross }'),
      TYPESCRIPT['bom.ts'].replaceAll('total', 'gross'),
    ]);
    expect(run.heard()).not.toContain('new error');
    await runCommand(run.session, await commandIn(run.session, '/undo'));
    expect(bytesOf(run, TYPESCRIPT)).toEqual(Object.values(TYPESCRIPT));
  });
});

describe('a rename is one edit', () => {
  const renaming = (options) =>
    turn(TYPESCRIPT, { typescript: 'typescript' }, [RENAME], options);
  const guard = {
    type: 'command',
    command: '! grep -q bom.ts || { echo no >&2; exit 2; }',
  };

  test.each([
    [
      'a deny rule',
      { permissions: { deny: ['Edit(bom.ts)'] } },
      'Permission denied',
    ],
    [
      'plan mode',
      { permissions: { mode: 'plan' } },
      'plan mode changes nothing',
    ],
    [
      'a hook',
      { hooks: { PreToolUse: [{ matcher: 'Edit', hooks: [guard] }] } },
      'A hook guards bom.ts',
    ],
  ])('%s stops all of it', async (_, config, words) => {
    await using run = await renaming({ config });
    expect(run.texts[0]).toContain(words);
    expect(bytesOf(run, TYPESCRIPT)).toEqual(Object.values(TYPESCRIPT));
  });

  test('it is shown in one question, and a file that changes meanwhile stops all of it', async () => {
    const asked = [];
    await using run = await working({
      files: TYPESCRIPT,
      packages: { typescript: 'typescript' },
      steps: [RENAME],
      answer(request) {
        asked.push(request);
        writeFileSync(join(run.cwd, 'index.ts'), '// Mine.\n');
        return 'once';
      },
    });
    await run.session.run('Go on.');
    expect(asked).toHaveLength(1);
    expect(asked[0].view.text.match(/^\+\+\+ /gm)).toHaveLength(4);
    expect(run.results()[0].text).toStartWith('Nothing was renamed');
    expect(bytesOf(run, TYPESCRIPT)).toEqual(
      Object.values({ ...TYPESCRIPT, 'index.ts': '// Mine.\n' }),
    );
  });
});

test('what a denied file declares is not shown', async () => {
  const files = {
    ...TYPESCRIPT,
    'vault.ts': "export const PIN = 'four-two';\n",
    'use.ts': "import { PIN } from './vault';\n",
  };
  await using run = await turn(
    files,
    { typescript: 'typescript' },
    ['hover', 'definition', 'references'].map((operation) =>
      lsp(operation, 'use.ts', 'PIN'),
    ),
    { config: { permissions: { deny: ['Read(vault.ts)'] } } },
  );
  expect(run.heard()).not.toContain('four-two');
  for (const text of run.texts) expect(text).toContain('may not be read');
});

test('pyright reports callers, and a rename follows "import a as a"', async () => {
  const files = {
    'shop/price.py': 'def total(net: int) -> int:\n    return net\n',
    'shop/__init__.py': 'from .price import total as total\n',
    'cart.py': 'import shop\nold: str = 1\nshop.total(1)\n',
  };
  await using run = await turn(files, { pyright: 'pyright' }, [
    lsp('rename', 'shop/price.py', 'total', { new_name: 'gross' }),
    edit('shop/price.py', 'net: int', 'net: int, tax: int'),
  ]);
  expect(await run.read('shop/__init__.py')).toBe(
    'from .price import gross as gross\n',
  );
  expect(await run.read('cart.py')).toContain('shop.gross(1)');
  expect(run.heard()).toEndWith(
    '1 new error (pyright):\ncart.py:3: Argument missing for parameter "tax"',
  );
});

test('clangd reports the users of a header, and renames in them', async () => {
  const files = {
    'price.h': 'int total(int net);\n',
    'cart.c':
      '#include "price.h"\nint sum(void) { return total(1); }\nint old(void) { return nothing; }\n',
  };
  await using run = await turn(files, {}, [
    lsp('rename', 'price.h', 'total', { new_name: 'gross' }),
    edit('price.h', 'int net', 'int net, int tax'),
  ]);
  expect(await run.read('cart.c')).toContain('gross(1)');
  expect(run.heard()).toMatch(
    /1 new error \(clangd\):\ncart\.c:2: Too few arguments[^\n]*$/,
  );
});

test('a call with no server, or with wrong arguments, says what to do', async () => {
  await using run = await turn({ 'a.rb': 'x = 1\n' }, {}, [
    lsp('definition', 'a.rb', 'x'),
    lsp('definition', 'a.rb'),
    lsp('rename', 'a.rb', 'x', { new_name: 'a b' }),
    lsp('hover', 'b.rb', 'x'),
  ]);
  expect(run.texts).toEqual([
    'No language server is installed for .rb files. Use Outline and Grep instead.',
    'definition needs symbol: the name, as it stands in the file.',
    'rename needs new_name: one identifier, without its owner.',
    'There is no file b.rb.',
  ]);
});

test('edits by line and column hit their words, with any line ends and characters', () =>
  holds(textOf([' old ', 'older', '😀', '中', '\r\n', '\n', '\r']), (text) => {
    const lines = new Lines(text);
    const edits = offsetsOf('old', text).map((at) => ({
      range: { start: lines.positionOf(at), end: lines.positionOf(at + 3) },
      newText: 'fresh',
    }));
    expect(applyEdits(text, edits.reverse())).toBe(
      text.replaceAll(' old ', ' fresh '),
    );
  }));
