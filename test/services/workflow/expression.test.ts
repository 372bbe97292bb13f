// biome-ignore-all lint/suspicious/noTemplateCurlyInString: workflow syntax
import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import {
  evaluate,
  interpolate,
  interpolateCommand,
} from '../../../src/services/workflow/expression.ts';

const scope = {
  inputs: { n: 3, list: ['a', 'b'], text: '${{ inputs.n }}' },
  steps: { 'run-tests': { ok: true, output: ' {"a":[7]} ' } },
};

test.each([
  ['${{ inputs.n * 2 + 1 }}', 7],
  ['steps.run-tests.ok && inputs.n >= 3', true],
  ['json(steps.run-tests.output).a[0]', 7],
  ["contains(inputs.list, 'b') ? length(inputs.list) : 0", 2],
  ["startsWith(trim(steps.run-tests.output), '{')", true],
  ["${{ '}}' }}", '}}'],
  ['steps.later.json.deep', ''],
  ['steps.later.exit_code == 0 || steps.later.exit_code < 1', false],
  ['inputs.constructor', ''],
  ["inputs.list['__proto__']", ''],
])('%s', (expression, value) => {
  expect(evaluate(expression, scope)).toEqual(value);
});

test.each([
  'inputs.list.push(1)',
  'constructor(1)',
  'this',
  'a b',
  '',
  '1 | 2',
  `${'!'.repeat(99)}a`,
])('refuses %p', (expression) => {
  expect(() => evaluate(expression, scope)).toThrow(/bad expression|unknown/);
});

test('a lone expression keeps its type, and results are not filled in again', () => {
  expect(
    interpolate({ a: ['${{ inputs.list }}', '<${{ inputs.text }}>'] }, scope),
  ).toEqual({ a: [['a', 'b'], '<${{ inputs.n }}>'] });
  expect(interpolateCommand('${{ v }}\n', { v: 'a && b' }, 'posix')).toBe(
    'a && b',
  );
});

test.skipIf(!Bun.which('sh'))(
  'any value is exactly one argument (needs sh)',
  () => {
    const unit = fc.constantFrom(
      ...'\'"\\$`(){};&|*#!~ \n\ta中',
      '$(echo x)',
      '${{ v }}',
    );
    const command = `# it's a comment\nprintf '%s\\0' \${{ v }} "<\${{ v }}>" '<\${{ v }}>' "$(echo a)"\${{ v }}\${{ v }}`;
    fc.assert(
      fc.property(fc.string({ unit }), (v) => {
        const { stdout } = Bun.spawnSync([
          'sh',
          '-c',
          interpolateCommand(command, { v }, 'posix'),
        ]);
        expect(stdout.toString().split('\0')).toEqual([
          v,
          `<${v}>`,
          `<${v}>`,
          `a${v}${v}`,
          '',
        ]);
      }),
      { seed: 1, numRuns: 150 },
    );
  },
);

test.each([
  'cat <<E\n@\nE',
  'echo `echo @`',
  'echo $((@))',
  'echo ${x:-@}',
  "echo $'@'",
  'echo \\@',
  'echo "\\@"',
  'echo $@',
  'echo "$@"',
  'true # @',
  'echo "$(echo @)"',
  '[[ @ -eq 1 ]]',
  'a[@]=1',
])('refuses a value at @ in %p', (command) => {
  expect(() =>
    interpolateCommand(command.replace('@', '${{ v }}'), { v: 'x' }, 'posix'),
  ).toThrow('cannot be quoted safely');
});

test('quotes for PowerShell and cmd', () => {
  expect(
    interpolateCommand('echo ${{ v }} "${{ v }}"', { v: "$a'’" }, 'powershell'),
  ).toBe("echo '$a''’’' \"`$a'’\"");
  expect(interpolateCommand('dir ${{ v }}', { v: 'a & b\\' }, 'cmd')).toBe(
    'dir "a & b\\\\"',
  );
  expect(() =>
    interpolateCommand('dir ${{ v }}', { v: '%PATH%' }, 'cmd'),
  ).toThrow('cmd cannot quote');
  for (const v of ['a" --force "b', 'a b\\']) {
    expect(() =>
      interpolateCommand('x ${{ v }}', { v }, 'powershell5'),
    ).toThrow('cannot pass on');
  }
});
