import { describe, expect, test } from 'bun:test';
import { newSyntaxError } from '../../../src/services/code/syntax.ts';

/** A sound file, the same with a slip, and the line of that slip. */
const CASES = [
  ['a.py', 'def f(a):\n    return sep.join(a)\n', ['join(a)', 'join(a;'], 2],
  ['a.js', 'let a;\nconst b = a.join(sep);\n', ['sep)', 'sep'], 2],
  ['a.jsx', 'let a;\nconst b = <p>{a}</p>;\n', ['{a}', '{a +}'], 2],
  ['a.ts', 'let a = 1;\nlet b: number = 2;\n', [': number', ':'], 2],
  ['a.tsx', 'let a;\nconst b: X = <p>{a}</p>;\n', ['X =', 'X = ='], 2],
  ['a.json', '{\n  "a": 1,\n  "b": 2\n}\n', ['1,', '1'], 3],
  ['a.json', '{\n  "a": 1\n}\n', ['1', '1,'], 3],
  ['a.yaml', 'a:\n  b: 1\n  c: 2\n', ['  c', ' c'], 3],
  ['a.go', 'package a\n\nfunc f() {\n\tg(1, 2)\n}\n', ['1, 2', '1 2'], 4],
  ['a.rs', 'fn f() {\n    let a = g(1);\n}\n', ['(1)', '(1'], 2],
  ['A.java', 'class A {\n  int a = 1;\n}\n', ['1;', '1'], 2],
  ['a.c', 'int f(void) {\n  return g(1);\n}\n', ['(1)', '(1'], 2],
  ['a.CPP', 'auto f() {\n  return std::max(1, 2);\n}\n', ['2)', '2'], 2],
  ['A.cs', 'class A {\n  int a = 1;\n}\n', ['= 1', '= '], 2],
  ['a.sh', 'echo a\necho "b"\n', ['"b"', '"b'], 2],
  ['run', '#!/bin/sh\nif true; then a; fi\n', ['; fi', ''], 2],
];

describe.each(CASES)('%s: %j', (name, sound, [from, to], line) => {
  const broken = sound.replace(from, to);

  test('a new error is named with its line', async () => {
    expect(await newSyntaxError(name, '', sound)).toBeUndefined();
    expect(await newSyntaxError(name, sound, broken)).toStartWith(
      `Syntax error in ${name}, line ${line}:`,
    );
  });

  test('an old error is not, though it has moved', async () => {
    const moved = broken.replace('\n', '\n\n');
    expect(await newSyntaxError(name, broken, moved)).toBeUndefined();
  });
});

test.each([
  ['def f():\n    a = 1\n      b = 2\n', 3],
  ['def f():\n    if a:\n        b()\n      c()\n', 4],
  ['def f():\nreturn 1\n', 1],
  ['a = 1\n  b = 2\n', 2],
  ['if a:\n\tb()\n        c()\n', 3],
  ['def f():\n    if a:\n        b()\n      else:\n        c()\n', 4],
  ['class A:\n    # later\n\nb = 1\n', 1],
])("Python's indentation is checked: %j", async (text, line) => {
  expect(await newSyntaxError('a.py', '', text)).toContain(`line ${line}:`);
});

test.each([
  ['a.py', 'if a: b(); c()\nx = [\n 1,\n     2]\ny = 1 + \\\n   2\n'],
  ['a.py', 'def f():\n    """a\nb"""\n# c\n    return 1\n'],
  ['a.py', '@a\n@b\nclass C:\n  @d\n  def f(self): ...\n'],
  ['a.py', 'match a:\n    case 1:\n        b = c if d else e\n'],
  ['tsconfig.json', '{\n  // why\n  "a": [1,],\n}\n'],
  ['a.yml', 'a: !Ref b\n---\nc: &d 1\n'],
  ['a.txt', 'not code {{{'],
])('%s is sound: %j', async (name, text) => {
  expect(await newSyntaxError(name, '', text)).toBeUndefined();
});

test('a new error beside an old one counts', async () => {
  const before = 'function a() { b(; }\n\nfunction c() {\n  d(1);\n}\n';
  expect(
    await newSyntaxError('a.js', before, before.replace('d(1)', 'd(1')),
  ).toContain('line 4:');
});
