import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import {
  addStep,
  dataOf,
  moveStep,
  placeAfterMove,
  removeStep,
  setValue,
  valueAt,
} from '../../../../src/frontends/web/workflows/model/edit.ts';
import {
  textOfValue,
  valueOfText,
} from '../../../../src/frontends/web/workflows/model/fields.ts';
import { retyped } from '../../../../src/frontends/web/workflows/model/lines.ts';
import {
  allSteps,
  outline,
} from '../../../../src/frontends/web/workflows/model/outline.ts';

const FILE = `# c1
name:   'odd'   # c2
Steps:
  # c3
  - id: a
    type: llm
    prompt: |  # c4
      one

      two

  - type: loop # c5
    max: 3
    steps:
    - {id: b, type: assert, that: true} # c6
    -   id: c
        type: branch
        condition: "x"
        THEN: [{ type: break }]
        else:
          # c7
          - type: break
            # c8
  - type: parallel
    steps: [] # c9
# c10
outputs: {}
`;
const comments = (text: string) => text.match(/# c\d+/g)?.sort();
const trimmed = (text: string) =>
  text.split(/\r?\n/).map((line) => line.trim());

test('any run of edits does what it says, and keeps comments and line ends', () => {
  const value = fc.oneof(
    fc.string(),
    fc.constantFrom(
      'a\nb\n',
      'a\n\n',
      ' x\ny',
      '!x',
      '中文',
      3,
      ['p', 'q'],
      { k: 'v' },
      undefined,
    ),
  );
  const edit = fc.tuple(
    fc.constantFrom('add', 'move', 'set'),
    fc.nat(),
    fc.nat(),
    fc.constantFrom('id', 'prompt', 'if'),
    value,
  );
  fc.assert(
    fc.property(
      fc.constantFrom(FILE, FILE.replaceAll('\n', '\r\n'), FILE.trimEnd()),
      fc.array(edit, { maxLength: 5 }),
      (start, edits) => {
        let text = start;
        for (const [kind, a, b, key, given] of edits) {
          const root = outline(dataOf(text) ?? {});
          const steps = allSteps(root);
          const gaps = [root, ...steps.flatMap(({ lists }) => lists)].flatMap(
            ({ path, steps }) =>
              Array.from({ length: steps.length + 1 }, (_, index) => ({
                list: path,
                index,
              })),
          );
          const { place, fields } = steps[
            a % steps.length
          ] as (typeof steps)[0];
          const gap = gaps[b % gaps.length] as (typeof gaps)[0];
          const at = ({ list, index }: typeof gap) =>
            valueAt(parse(text), [...list, index]);
          if (kind === 'add') {
            text = addStep(text, gap, { type: 'break' });
            expect(at(gap)).toEqual({ type: 'break' });
          } else if (kind === 'move') {
            text = moveStep(text, place, gap);
            expect(at(placeAfterMove(place, gap))).toEqual(fields);
          } else {
            text = setValue(text, [...place.list, place.index, key], given);
            expect(at(place)).toEqual({ ...fields, [key]: given });
          }
          expect(allSteps(outline(parse(text)))).toHaveLength(
            steps.length + (kind === 'add' ? 1 : 0),
          );
        }
        expect(comments(text)).toEqual(comments(start));
        expect(text).toStartWith(start.slice(0, start.indexOf('Steps:')));
        expect(text).toEndWith(start.slice(start.indexOf('# c10')));
        expect(text).not.toMatch(start.includes('\r') ? /[^\r]\n/ : /\r/);
      },
    ),
    { seed: 7, numRuns: 100 },
  );
});

test('an edit touches only its own lines', () => {
  expect(setValue(FILE, ['name'], 'odd')).toBe(FILE);
  expect(setValue(FILE, ['name'], 'even')).toBe(
    FILE.replace("  'odd'", 'even'),
  );
  const place = { list: ['Steps'], index: 1 };
  expect(removeStep(addStep(FILE, place, { type: 'break' }), place)).toBe(FILE);
  const moved = moveStep(
    FILE,
    { list: ['Steps'], index: 0 },
    { list: ['Steps', 1, 'steps'], index: 1 },
  );
  expect(trimmed(moved).sort()).toEqual(trimmed(FILE).sort());
});

test('an edit that would change what an anchor shares is refused', () => {
  const text = 'steps:\n  - &one\n    type: llm\n    prompt: a\n  - *one\n';
  for (const index of [0, 1])
    expect(() => setValue(text, ['steps', index, 'prompt'], 'b')).toThrow(
      'YAML view',
    );
});

test('typing in the YAML view keeps the line ends', () => {
  expect(retyped('a\r\nb\r\nc\nd', 'a\nB\nnew\nc\nd')).toBe(
    'a\r\nB\r\nnew\r\nc\nd',
  );
});

test('a change to a list leaves the comments of its other entries in place', () => {
  const text =
    'options:\n  # first\n  - a # 1\n  - b # 2\n  # last\n  - c # 3\n';
  const set = (...items) => setValue(text, ['options'], items);
  expect(set('a', 'x: #y', 'c')).toBe(text.replace('- b', '- "x: #y"'));
  expect(set('a', 'c')).toBe(text.replace('  - b # 2\n', ''));
  const items = fc.array(fc.constantFrom('a', 'b', 'c', '1.10', 'p, q', '#'), {
    minLength: 1,
  });
  const start = fc.constantFrom(text, 'options: [a, b] # 1\n');
  fc.assert(
    fc.property(start, items, (from, next) => {
      expect(parse(setValue(from, ['options'], next)).options).toEqual(next);
    }),
    { seed: 7 },
  );
});

test('what is typed in a text field is what the file holds', () => {
  const typed = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom('1.10', 'echo "Fixes #12"', 'a: b', '[x]', 'null'),
  );
  fc.assert(
    fc.property(fc.constantFrom('text', 'scalar'), typed, (kind, text) => {
      fc.pre(kind === 'text' || text.trim() !== '');
      const path = ['Steps', 0, 'args', 'command'];
      const file = setValue(FILE, path, valueOfText(kind, text));
      expect(textOfValue(kind, valueAt(parse(file), path))).toBe(text);
    }),
    { seed: 7 },
  );
});
