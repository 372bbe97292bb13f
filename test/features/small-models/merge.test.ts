import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { merge } from '../../../src/features/small-models/merge.ts';
import { holds } from '../../support/property.ts';

const PY = `import os

def area(a):
    """The area.

    More."""
    return a + a

class Box:
    @property
    def size(self):
        return 1

    def grow(self):
        return 2
`;
const JS =
  '/** Sums. */\nexport const sum = (xs) => {\n  return 0\n}\n\nclass A {\n  b() {\n    return 1\n  }\n}\n';

test.each([
  [
    'keeps the docstring',
    'def area(a):\n    return a * a\n',
    PY.replace('a + a', 'a * a'),
  ],
  [
    'puts it on a one-liner',
    'def area(a): return a * a\n',
    PY.replace('a + a', 'a * a'),
  ],
  [
    'drops a retold docstring and examples',
    'def area(a):\n    """Fixed."""\n    return a * a\n\nr = area(2)\nprint(r)\n',
    PY.replace('a + a', 'a * a'),
  ],
  [
    'indents a bare method',
    'def size(self):\n    return 9\n',
    PY.replace('return 1', 'return 9'),
  ],
  [
    'takes one method of a class',
    'class Box:\n    def size(self):\n        pass\n    def grow(self):\n        return 3\n',
    PY.replace('return 2', 'return 3'),
  ],
  [
    'brings what the fix uses',
    'import math\nimport sys\ndef square(a):\n    return math.pow(a, 2)\ndef area(a):\n    return square(a)\ndef test_area():\n    assert area(1)\n',
    PY.replace(
      'os\n',
      'os\nimport math\n\ndef square(a):\n    return math.pow(a, 2)\n',
    ).replace('a + a', 'square(a)'),
  ],
  ['finds a single line', 'return a * a\n', PY.replace('a + a', 'a * a')],
  [
    'takes a quotation for no change',
    'def area(a):\n\n    return a + a\nprint(area(1))\n',
    PY,
  ],
])('a fix in Python %s', async (_, code, expected) => {
  expect(await merge(PY, code, 'python', true)).toBe(expected);
});

test.each([
  [
    'function sum(xs) {\n  return 1;\n}\nconsole.log(sum([]))\n',
    JS.replace(
      'const sum = (xs) => {\n  return 0',
      'function sum(xs) {\n  return 1;',
    ),
  ],
  ['b() {\n  return 2\n}\n', JS.replace('return 1', 'return 2')],
])(
  'a fix in JavaScript keeps comment, export and class: %j',
  async (code, expected) => {
    expect(await merge(JS, code, 'javascript', true)).toBe(expected);
  },
);

test.each([
  [
    'go',
    'package a\n\nfunc f() int {\n\treturn 1\n}\n\nfunc g() {}\n',
    'func f() int {\n\treturn 2\n}\n',
  ],
  [
    'rust',
    'impl A {\n    fn f() -> u8 {\n        return 1\n    }\n}\n',
    'fn f() -> u8 {\n    return 2\n}\n',
  ],
  [
    'java',
    'class A {\n  int f() {\n    return 1;\n  }\n  int g;\n}\n',
    'int f() {\n  return 2;\n}\n',
  ],
  [
    'cpp',
    'int *f(void) {\n  return 1;\n}\nvoid g() {}\n',
    'int *f(void) {\n  return 2;\n}\n',
  ],
  [
    'c-sharp',
    'class A {\n  int F() {\n    return 1;\n  }\n}\n',
    'int F() {\n  return 2;\n}\n',
  ],
])('a function in %s replaces its namesake', async (language, text, code) => {
  expect(await merge(text, code, language, true)).toBe(text.replace('1', '2'));
});

test('a new function is added, and a renamed one replaced', async () => {
  const text = 'def a(x):\n    return x\n';
  expect(await merge(text, 'def b(x):\n    return -x\n', 'python', false)).toBe(
    `${text}\ndef b(x):\n    return -x\n`,
  );
  expect(await merge(text, 'def b(x):\n    return x\n', 'python', false)).toBe(
    'def b(x):\n    return x\n',
  );
});

test('some lines of any file go where they belong, or nowhere', async () => {
  const text = '[net]\nhost=a\nretries=3\nport=1\n';
  expect(await merge(text, 'retries=5\n', undefined, false)).toBe(
    text.replace('3', '5'),
  );
  await expect(merge(text, 'colour=red\n', undefined, false)).rejects.toThrow(
    'not clear',
  );
});

test('no function is lost, whichever are given and in any order', () =>
  holds(
    fc.tuple(
      fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 1 }),
      fc.boolean(),
    ),
    async ([given, isMending]) => {
      const def = (n, value) => `def f${n}():\n    return ${value}\n`;
      const file = (changed) =>
        [0, 1, 2, 3, 4]
          .map((n) => def(n, changed.includes(n) ? 'new' : n))
          .join('\n');
      expect(
        await merge(
          file([]),
          given.map((n) => def(n, 'new')).join(''),
          'python',
          isMending,
        ),
      ).toBe(file(given));
    },
    40,
  ));
