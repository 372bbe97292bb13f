import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { merge } from '../../../src/features/small-models/merge.ts';
import { holds } from '../../support/property.ts';

const FIX = { isFix: true, mayDrop: false };
const CHANGE = { isFix: false, mayDrop: false };
const REMOVE = { isFix: false, mayDrop: true };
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
  expect(await merge(PY, code, 'python', FIX)).toBe(expected);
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
    expect(await merge(JS, code, 'javascript', FIX)).toBe(expected);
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
  expect(await merge(text, code, language, FIX)).toBe(text.replace('1', '2'));
});

test('a new function is added, and a renamed one replaced', async () => {
  const text = 'def a(x):\n    return x\n';
  expect(
    await merge(text, 'def b(x):\n    return -x\n', 'python', CHANGE),
  ).toBe(`${text}\ndef b(x):\n    return -x\n`);
  expect(await merge(text, 'def b(x):\n    return x\n', 'python', CHANGE)).toBe(
    'def b(x):\n    return x\n',
  );
});

test('some lines of any file go where they belong, or nowhere', async () => {
  const text = '[net]\nhost=a\nretries=3\nport=1\n';
  expect(await merge(text, 'retries=5\n', undefined, CHANGE)).toBe(
    text.replace('3', '5'),
  );
  await expect(merge(text, 'colour=red\n', undefined, CHANGE)).rejects.toThrow(
    'not clear',
  );
});

test('no function is lost, whichever are given and in any order', () =>
  holds(
    fc.tuple(
      fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 1 }),
      fc.constantFrom(FIX, CHANGE),
    ),
    async ([given, purpose]) => {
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
          purpose,
        ),
      ).toBe(file(given));
    },
    40,
  ));

test.each([
  ['flask\n', 'requests\n'],
  ['{"name": "a", "version": "1.0.0"}\n', '{"private": true}\n'],
  ['host: a\nport_http: 80\nuser: b\n', 'port_https: 443\n'],
])('%j is not lost to an addition', async (text, code) => {
  await expect(merge(text, code, undefined, CHANGE)).rejects.toThrow(
    'not clear',
  );
});

const CLASS = 'class A:\n    @property\n    def x(self):\n        return 1\n';

test.each([
  [
    'python',
    'import os\nA = 1\nB = 2\n',
    'def g():\n    a = 1\n    return a\n',
  ],
  ['python', CLASS, 'def x(path):\n    return 2\n'],
  ['python', CLASS, '    @x.setter\n    def x(self, v):\n        self.v = v\n'],
  ['python', CLASS, '    def y(self):\n        return 2\n'],
  [
    'go',
    'func (a A) String() string {\n\treturn "a"\n}\n',
    'func (b B) String() string {\n\treturn "b"\n}\n',
  ],
])(
  'a new definition in %s joins the old ones: %j %j',
  async (language, text, code) => {
    expect(await merge(text, code, language, CHANGE)).toBe(`${text}\n${code}`);
  },
);

test('an overload is added, and headers and imports grow', async () => {
  const java = (more) =>
    `class A {\n  int f() {\n    return 1;\n  }\n${more}}\n`;
  const overload = '\n  int f(int n) {\n    return n;\n  }\n';
  expect(await merge(java(''), `class A {${overload}}\n`, 'java', CHANGE)).toBe(
    java(overload),
  );
  const grown = `@dataclass\n${CLASS.replace('A:', 'A(Base):').replace('1', '2')}`;
  expect(await merge(CLASS, grown, 'python', CHANGE)).toBe(grown);
  const js = (names) =>
    `import { ${names} } from 'x';\nfunction f() {\n  return [${names}];\n}\n`;
  expect(await merge(js('a'), js('a, b'), 'javascript', CHANGE)).toBe(
    js('a, b'),
  );
});

test('a definition goes only if that was asked for, and an ellipsis never replaces code', async () => {
  const [a, b] = [
    'def a():\n    return 1\n',
    'def b():\n    z = 1\n    return z\n',
  ];
  expect(await merge(a + b, a, 'python', REMOVE)).toBe(a);
  expect(await merge(a + b, a, 'python', CHANGE)).toBe(a + b);
  await expect(
    merge(b, 'def b():\n    ...\n    return z + 1\n', 'python', FIX),
  ).rejects.toThrow('in full');
});
