import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { declarationsOf } from '../../../src/services/code/declarations.ts';
import { fileOutline } from '../../../src/services/code/outline-text.ts';
import { Scanner } from '../../../src/services/code/scan.ts';
import { holds } from '../../support/property.ts';

/** For each language: a file, its outline, and the names that a scan must find. */
const SAMPLES = {
  typescript: [
    `import x from 'y';
export const MAX = 3;
export default async function load<T>(
  a: string, // The first.
  b = 2,
): Promise<T> { const inner = 1; }
export const twice = async (a: number) => {};
@Component({})
export class Shape extends B {
  @bound get area(): number {
    return 1;
  }
}
enum E { A }`,
    `2 export const MAX = 3
3-6 export default async function load<T>(a: string, b = 2): Promise<T>
7 export const twice = async (a: number)
9-13 export class Shape extends B
  10-12 get area(): number
14 enum E
  14 A`,
    'MAX load twice Shape E',
  ],
  javascript: [
    `var r = require('x');
Foo.prototype.bar = function (a, b) {};
const api = {
  get(url) {
  }, n: 1 };
(function (root) {
  function wrapped() {}
}(this));`,
    `2 Foo.prototype.bar = function (a, b)
3-5 const api = {
  4-5 get(url)
7 function wrapped()`,
    'bar api get wrapped',
  ],
  python: [
    `LIMIT: int = 1
@decorated
class A(B):
    @property
    def p(self) -> int:  # Why.
        local = 1
async def 取值(a,
   b):
    pass
if __name__ == '__main__':
    z = 1`,
    `1 LIMIT: int = 1
3-6 class A(B)
  5-6 def p(self) -> int
7-9 async def 取值(a, b)`,
    'LIMIT A p 取值',
  ],
  go: [
    `package p
const (
  A = iota
)
type S struct {
  Name string
}
type I interface { M(a int) error }
func (s *S) Do(a int) error { return nil }`,
    `3 A = iota
5-7 type S struct
  6 Name string
8 type I interface
  8 M(a int) error
9 func (s *S) Do(a int) error`,
    'S I Do',
  ],
  rust: [
    `#[derive(Debug)]
pub struct S<T> { pub a: T }
impl<T> Display for S<T> {
    pub(crate) fn fmt(&self) -> R { }
}
macro_rules! mac { () => {} }`,
    `2 pub struct S<T>
  2 pub a: T
3-5 impl<T> Display for S<T>
  4 pub(crate) fn fmt(&self) -> R
6 macro_rules! mac`,
    'S fmt mac',
  ],
  java: [
    `public class A extends B {
  private static final int X = 1;
  @Override
  public String toString() throws E {
    return ""; }
}`,
    `1-6 public class A extends B
  2 private static final int X = 1
  4-5 public String toString() throws E`,
    'A toString',
  ],
  cpp: [
    `#ifndef H
#define F(x) x
struct later;
extern "C" { int proto(char *a); }
static char *dup(const char *s) {
}
template <class T> class V { T &at(int i); };
int V::size() const {
}
#endif`,
    `2 #define F(x) x
4 int proto(char *a)
5-6 static char *dup(const char *s)
7 template <class T> class V
  7 T &at(int i)
8-9 int V::size() const`,
    'F dup size',
  ],
  'c-sharp': [
    `namespace N;
[Marked]
public class A {
  public void M(int a)
  { }
}`,
    `3-6 public class A
  4-5 public void M(int a)`,
    'A M',
  ],
};

test.each(Object.keys(SAMPLES))('outlines and scans %s', async (grammar) => {
  const [source, outline, names] = SAMPLES[grammar];
  for (const text of [source, source.replaceAll('\n', '\r\n')]) {
    const found = await declarationsOf(grammar, text);
    expect(fileOutline(found, 9999)).toBe(outline);
    for (const { name, nameIndex } of found)
      expect(text.startsWith(name, nameIndex)).toBe(true);
    expect(
      new Scanner().scan(grammar, Buffer.from(text)).names.split(' '),
    ).toEqual(expect.arrayContaining(names.split(' ')));
  }
});

test('an outline fits its room, and reaches the end of the file', () =>
  holds(
    fc.tuple(
      fc.integer({ min: 1, max: 400 }),
      fc.integer({ min: 200, max: 9000 }),
    ),
    async ([count, room]) => {
      const source = Array.from(
        { length: count },
        (_, n) => `def f${n}(a, b): pass`,
      );
      const text = fileOutline(
        await declarationsOf('python', source.join('\n')),
        room,
      );
      expect(text.length).toBeLessThanOrEqual(room);
      expect(text).toContain(`f${count - 1}`);
    },
    40,
  ));
