import { expect, test } from 'bun:test';
import { createPatch } from 'diff';
import * as fc from 'fast-check';
import { applyHunks, parsePatch } from '../../../src/services/code/patch.ts';
import { replacementBetween } from '../../../src/services/code/replacement.ts';
import { holds, textOf } from '../../support/property.ts';

const apply = (text, patch) => applyHunks(text, parsePatch(patch)[0].hunks);
const codex = (body) =>
  `*** Begin Patch\n*** Update File: a\n${body}\n*** End Patch`;
const TWINS = 'def a():\n  x = 1\ndef b():\n  x = 1\n';

test('the replacement between two texts is unique, and makes one of the other', () =>
  holds(
    fc.tuple(textOf(['a', 'b', '\n', ' '], 1), textOf(['a', 'b', '\n', ' '])),
    ([before, after]) => {
      const { old_string, new_string } = replacementBetween(before, after);
      expect(before.indexOf(old_string)).toBe(before.lastIndexOf(old_string));
      expect(before.replace(old_string, new_string)).toBe(after);
    },
  ));

test('a unified diff of distinct lines gives the new text', () =>
  holds(
    fc.array(fc.constantFrom('keep', 'keep', 'keep', 'drop', 'add'), {
      minLength: 1,
      maxLength: 40,
    }),
    (fates) => {
      const text = (without) =>
        `top\n${fates.map((fate, at) => (fate === without ? '' : `line ${at}\n`)).join('')}`;
      const [before, after] = [text('add'), text('drop')];
      expect(apply(before, createPatch('a', before, after))).toBe(after);
    },
  ));

test.each([
  '--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n\n--- /dev/null\n+++ b/b\n@@ -0,0 +1 @@\n+z\n',
  '*** Begin Patch\n*** Update File: a\n-x\n+y\n\n\n*** Add File: b\n+z\n\n*** End Patch',
])('an empty line between files belongs to neither (%#)', (patch) => {
  expect(apply('x\nrest\n', patch)).toBe('y\nrest\n');
  expect(parsePatch(patch)[1].hunks[0].new).toEqual(['z']);
});

test('an anchor says which of two places is meant', () => {
  expect(apply(TWINS, codex('@@ def b():\n-  x = 1\n+  x = 2'))).toBe(
    'def a():\n  x = 1\ndef b():\n  x = 2\n',
  );
  expect(() => apply(TWINS, codex('@@\n-  x = 1\n+  x = 2'))).toThrow(
    'more than one place',
  );
});

test('search and replace blocks are read with their file', () => {
  const patch =
    'a.py\n<<<<<<< SEARCH\ndef b():\n=======\ndef c():\n>>>>>>> REPLACE\n';
  expect(parsePatch(patch)[0].path).toBe('a.py');
  expect(apply(TWINS, patch)).toBe(TWINS.replace('b()', 'c()'));
});

test.each([
  [codex('-gone'), 'were not found'],
  [codex('@@ def z():\n+y'), 'was not found'],
  [codex('def a():'), 'starts with none'],
  ['*** Begin Patch\n*** Update File: a\n+y', 'cut off'],
  ['please fix it', 'no patch'],
])('%j is refused', (patch, message) => {
  expect(() => apply(TWINS, patch)).toThrow(message);
});

test("a unified diff's numbers say which place is meant", () => {
  expect(
    apply(
      TWINS,
      '@@ -1 +1 @@\n-def a():\n+def c():\n@@ -4 +4 @@\n-  x = 1\n+  x = 2\n',
    ),
  ).toBe('def c():\n  x = 1\ndef b():\n  x = 2\n');
  expect(apply('a\nb\n', '@@ -1,0 +2 @@\n+new\n')).toBe('a\nnew\nb\n');
});

test("an empty search adds to a file, and a copy's name moves nothing", () => {
  expect(apply('a\n', '<<<<<<< SEARCH\n=======\nb\n>>>>>>> REPLACE')).toBe(
    'a\nb\n',
  );
  const [{ path, moveTo }] = parsePatch('--- a.py\n+++ a.py.new\n@@\n-a\n+b');
  expect([path, moveTo]).toEqual(['a.py', undefined]);
});
