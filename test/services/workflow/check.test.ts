// biome-ignore-all lint/suspicious/noTemplateCurlyInString: workflow syntax

import { expect, test } from 'bun:test';
import { join } from 'node:path';
import * as fc from 'fast-check';
import published from '../../../docs/workflow.schema.json';
import { checkWorkflow } from '../../../src/services/workflow/check.ts';
import {
  findWorkflows,
  loadWorkflow,
} from '../../../src/services/workflow/files.ts';
import { workflowJsonSchema } from '../../../src/services/workflow/schema.ts';
import { tempDir } from '../../support/temp.ts';

const ROOT = join(import.meta.dir, '../../..');
const EXAMPLE = `name: until-green
inputs:
  goal: { default: make the tests pass }
steps:
  - id: fix
    type: loop
    max: 5
    while: '!steps.check.ok'
    steps:
      - { id: work, type: agent, fresh_context: true, prompt: '\${{ inputs.goal }} \${{ steps.check.output }}' }
      - { id: check, type: tool, tool: Bash, args: { command: sh test.sh }, continue_on_error: true }
  - { type: assert, that: steps.check.ok, message: the tests still fail }
`;
const check = (text) => checkWorkflow(text, 'a.yaml');

test('a BOM, CRLF and upper-case keys give the same workflow', () => {
  expect(check(EXAMPLE).problems).toEqual([]);
  const saved = EXAMPLE.replace(/\b(name|steps|type|default):/g, (key) =>
    key.toUpperCase(),
  ).replaceAll('\n', '\r\n');
  expect(check(`\uFEFF${saved}`)).toEqual(check(EXAMPLE));
});

test.each([
  ['type: loop', 'type: lop', 6, 'unknown step type "lop"'],
  ['fresh_context', 'fresh', 10, 'unknown key "fresh"'],
  ['id: work', 'id: fix', 10, 'duplicate step id'],
  ['that: steps.check', 'that: steps.chek', 12, 'unknown step "chek"'],
  ['check.output', 'check.out', 10, 'unknown result field'],
  ['inputs.goal', 'inputs.gaol', 10, 'unknown input "gaol"'],
  ['that: steps.check.ok', 'that: loop.index', 12, 'unknown name "loop"'],
  ['that: steps.check.ok', 'that: run(1)', 12, 'unknown function'],
  ['that: steps.check.ok', 'that: 1 +', 12, 'bad expression'],
  ['that: steps.check.ok,', '', 12, '"that" is missing'],
  [/type: assert.*/, 'type: break }', 12, 'outside a loop'],
  ['    max: 5\n', '', 5, 'a loop needs "max"'],
  ['max: 5', 'max: 5\n    MAX: 6', 7, 'given twice'],
  ["'!steps.check.ok'", '!steps.check.ok', 8, 'in quotes'],
  ["'!steps.check.ok'", '! steps.check.ok', 8, 'in quotes'],
  ['sh test.sh', '"echo `${{ inputs.goal }}`"', 11, 'quoted safely'],
  ['{ default:', '{ type: number, default:', 3, 'not of type number'],
])('%p as %p', (from, to, line, message) => {
  expect(check(EXAMPLE.replace(from, to))).toMatchObject({
    problems: [{ line, message: expect.stringContaining(message) }],
  });
});

test('refuses what is empty, huge, deep or endless', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`,
  );
  for (const [text, message] of [
    ['', /expected a workflow/],
    ['#'.repeat(300_000), /256 KiB/],
    [`a0: &a0 x\n${bomb.join('\n')}`, /alias/],
    ['steps: &a [*a]', /nests/],
    [`steps: ${'['.repeat(200)}${']'.repeat(200)}`, /nests/],
  ])
    expect(check(text).problems[0].message).toMatch(message);
});

test('the published schema is current', () => {
  expect(published).toEqual(workflowJsonSchema());
});

test.each(['docs/workflows.md', 'skills/write-workflow/SKILL.md'])(
  'the example in %s is valid',
  async (page) => {
    const [, example] = /```yaml\n(.*?)```/s.exec(
      await Bun.file(join(ROOT, page)).text(),
    );
    expect(check(example).problems).toEqual([]);
  },
);

test('loading names the file and line', async () => {
  const path = join(tempDir({ 'a.yaml': `${EXAMPLE}oops: 1` }), 'a.yaml');
  await expect(loadWorkflow(path)).rejects.toThrow(
    `${path}:13: unknown key "oops"`,
  );
});

test.each([
  [false, 'user', 'shipped'],
  [true, 'project', 'project'],
])(
  'with trust %p, taken names go to %s and %s',
  async (trusted, mine, ralph) => {
    const own = tempDir({
      'Ralph-Loop.YML': EXAMPLE,
      'mine.yaml': EXAMPLE,
      'new.yaml': EXAMPLE,
    });
    const dataDir = tempDir({ 'workflows/mine.yaml': EXAMPLE });
    const found = await findWorkflows({
      readsFiles: true,
      folders: { installDir: ROOT, dataDir },
      project: { trusted, find: () => own },
    });
    expect(found.map(({ name, origin }) => `${name} ${origin}`)).toEqual([
      `mine ${mine}`,
      'new project',
      'parallel-review shipped',
      'plan-implement-verify shipped',
      `ralph-loop ${ralph}`,
    ]);
    for (const { path } of found) await loadWorkflow(path);
  },
);

test('an output may be bare, and a description empty', () => {
  const { workflow } = check(
    `${EXAMPLE}description:\noutputs: { a: steps.work.output }`,
  );
  expect(workflow.outputs).toEqual({ a: '${{ steps.work.output }}' });
});

test('one problem hides no other', () => {
  const text = `steps:
  - { id: a, type: llm }
  - { type: tool, tool: Bsh, retries: -1 }
  - { type: assert, that: steps.b.ok }
  - { type: nothing, steps: [3] }
  - { type: loop, max: 1, steps: [] }`;
  const { problems } = checkWorkflow(text, 'w', [{ name: 'Bash' }]);
  expect(problems.map(({ message }) => message.split('. ')[0])).toEqual([
    '"prompt" is missing',
    'unknown tool "Bsh"',
    'retries: it must be at least 0',
    'unknown step "b"',
    'unknown step type "nothing"',
    'steps: it cannot be empty',
  ]);
});

test('whatever a file holds, checking it gives problems and does not throw', () => {
  const keys = [
    'type',
    'steps',
    'then',
    'id',
    'tool',
    'tools',
    'args',
    'as',
    'over',
    'inputs',
    'outputs',
  ];
  const key = fc.constantFrom(...keys);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('agent', 'loop', 'tool', 3, null),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
    ),
  }));
  fc.assert(
    fc.property(value, fc.dictionary(key, value), (other, step) => {
      const data = { inputs: other, outputs: other, steps: [step, other] };
      const { workflow, problems } = checkWorkflow(
        JSON.stringify(data),
        'w',
        [],
      );
      expect(problems.length > 0).toBe(!workflow);
    }),
    { seed: 3, numRuns: 1000 },
  );
});
