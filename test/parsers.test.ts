import { expect, test } from 'bun:test';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import * as z from 'zod';
import { outerRules, withRules } from '../src/features/checkpoints/ignored.ts';
import { JsonLayout } from '../src/features/files/json-splice.ts';
import { parseDefinition } from '../src/features/subagents/definition.ts';
import { UsageError } from '../src/platform/errors.ts';
import { isIgnored } from '../src/platform/ignore-file.ts';
import { IgnoreRules } from '../src/platform/ignore-rules.ts';
import {
  configValues,
  textOf as textOfFile,
} from '../src/platform/sandbox/git.ts';
import { parseJson } from '../src/services/config/json-file.ts';
import { readShape } from '../src/services/llm/local/gguf.ts';
import { recoverCalls } from '../src/services/llm/reply/text-calls.ts';
import {
  compilePathRule,
  specifierFor,
} from '../src/services/permission/path-rule.ts';
import {
  literal,
  matchesCommand,
  parseRule,
} from '../src/services/permission/rule.ts';
import { checkWorkflow } from '../src/services/workflow/check.ts';
import { splitTemplate } from '../src/services/workflow/syntax.ts';
import { holds, textOf } from './support/property.ts';
import { tempDir, writeFiles } from './support/temp.ts';

test('a rule made from a command matches it, and nothing longer', async () => {
  const commands = textOf([...'a *():\\"\n中'], 1).filter(
    (one) => one === one.trim(),
  );
  await holds(commands, (command) => {
    const rule = parseRule(`Bash(${literal(command)})`);
    expect(matchesCommand(rule, command)).toBe(true);
    expect(matchesCommand(rule, `${command} x`)).toBe(false);
  });
});

test('a rule with a no-break space still matches', () => {
  expect(matchesCommand(parseRule('Bash(rm\u00a0*)'), 'rm x')).toBe(true);
});

test('a rule made from a path matches it, and no neighbour', async () => {
  const cwd = tempDir();
  const odd = process.platform === 'win32' ? '' : '*?\\';
  const names = fc.array(textOf([...`a[]{},!^ 中${odd}`], 1), {
    minLength: 1,
    maxLength: 3,
  });
  await holds(names, (parts) => {
    const path = join(cwd, ...parts);
    const matches = compilePathRule(
      specifierFor(path, cwd),
      { cwd, root: cwd },
      false,
    );
    expect(matches(path)).toBe(true);
    expect(matches(`${path}x`)).toBe(false);
    expect(matches(join(cwd, ...parts.slice(0, -1), 'x'))).toBe(false);
  });
});

test('a call written as text gives its arguments, and a cut one gives no others', async () => {
  const tool = {
    name: 'Say',
    parameters: { properties: { text: { type: 'string' } } },
  };
  const formats = [
    (text) =>
      `<tool_call>${JSON.stringify({ name: 'Say', arguments: { text } })}</tool_call>`,
    (text) => `[TOOL_CALLS]Say[ARGS]${JSON.stringify({ text })}`,
    (text) =>
      `<function=Say>\n<parameter=text>\n${text}\n</parameter>\n</function>`,
    (text) =>
      `<invoke name="Say"><parameter name="text">${text}</parameter></invoke>`,
    (text) =>
      `<tool_call>Say<arg_key>text</arg_key><arg_value>${text}</arg_value></tool_call>`,
  ];
  const values = textOf([...'a"{}\\<>\n`中', '```']).map((text) => `a${text}`);
  const inputs = (text) =>
    recoverCalls(text, (name) => (name === 'Say' ? tool : undefined)).calls;
  await holds(
    fc.tuple(fc.constantFrom(...formats), values, fc.nat()),
    ([format, text, cut]) => {
      const whole = format(text);
      const json = JSON.stringify({ text });
      expect(inputs(`I will.\n${whole}`)).toMatchObject([
        { name: 'Say', json },
      ]);
      for (const call of inputs(whole.slice(0, cut % whole.length)))
        if (!call.cut) expect([json, '{}']).toContain(call.json);
    },
  );
});

test('settings read as JSON does, and damage is refused with its line', async () => {
  const values = fc
    .jsonValue()
    .map((value) => JSON.stringify({ value }, null, 2));
  await holds(fc.tuple(values, fc.nat()), ([json, cut]) => {
    const read = (text) => parseJson(text, 'f', z.unknown());
    const saved = `// mine\n${json}`.replaceAll('\n', '\r\n');
    expect(read(saved)).toEqual(JSON.parse(json));
    const torn = () => read(json.slice(0, 1 + (cut % (json.length - 1))));
    expect(torn).toThrow(UsageError);
    expect(torn).toThrow(/^f:\d+: not valid JSON/);
  });
});

test.each([
  ['```json\n{}\n```', 'Markdown fence'],
  ['{\u00a0"a": 1}', 'no-break'],
  ['{"a"：1}', 'full-width'],
])('settings %j name the cause', (text, cause) => {
  expect(() => parseJson(text, 'f', z.unknown())).toThrow(cause);
});

const FLOW =
  'steps:\n  - type: tool\n    tool: Think\n    args:\n      thought: a\n';

test.each([
  ['Markdown fence', `\`\`\`yaml\n${FLOW}\`\`\`\n`],
  ['no-break', FLOW.replace('tool: ', 'tool:\u00a0')],
  ['no-break', FLOW.replace(/^ +/gm, (gap) => '\u00a0'.repeat(gap.length))],
  ['Tabs', FLOW.replace(/^ +/gm, '\t')],
])('a workflow names the cause: %s', (cause, text) => {
  expect(checkWorkflow(text, 'f').problems[0].message).toContain(cause);
});

test('a no-break space in the text of a workflow is text', () => {
  const text = FLOW.replace('thought: a', 'thought: |\n        a:\u00a0b');
  expect(checkWorkflow(text, 'f').problems).toEqual([]);
});

test('an agent keeps its limits, however its file was typed', async () => {
  const plain =
    '---\ndescription: d\npermissionMode: plan\ndisallowedTools:\n  - Bash\n  - Write\n---\nBody';
  const habits = [
    (text) => text.replace('disallowedTools', 'disallowed-tools'),
    (text) => text.replace('Mode: ', 'Mode：'),
    (text) => text.replaceAll('  -', '\t-'),
    (text) => text.replace(/^(?!---|Body)/gm, '  '),
    (text) => text.replaceAll(' ', '\u00a0'),
    (text) => `\`\`\`markdown\n${text}\n\`\`\`\n`,
    (text) => text.replaceAll('\n', '\r\n'),
  ];
  await holds(fc.subarray(habits), (some) => {
    const typed = some.reduce((text, habit) => habit(text), plain);
    expect(parseDefinition('a', typed)).toEqual(parseDefinition('a', plain));
  });
});

test('a template splits into what it was joined from', async () => {
  const part = fc.tuple(
    textOf([...'a }\'"\n']),
    fc.constantFrom('a', "'}}'", '"${{"'),
  );
  await holds(fc.array(part), (parts) => {
    const text = parts
      .map(([before, inner]) => `${before}\${{ ${inner} }}`)
      .join('');
    expect(splitTemplate(text)).toEqual({
      texts: [...parts.map(([before]) => before), ''],
      expressions: parts.map(([, inner]) => inner),
    });
  });
});

test('a GGUF header cut anywhere gives only true numbers', async () => {
  const number = (value, width) => {
    const bytes = Buffer.alloc(width);
    bytes.writeUInt32LE(value);
    return bytes;
  };
  const string = (text) => [number(text.length, 8), Buffer.from(text)];
  const path = join(tempDir(), 'm.gguf');
  const shapes = fc.dictionary(
    textOf([...'ab_'], 1),
    fc.integer({ min: 1, max: 2 ** 31 }),
  );
  await holds(
    fc.tuple(shapes, fc.nat()),
    async ([shape, cut]) => {
      const entries = Object.entries(shape);
      const whole = Buffer.concat([
        ...[
          Buffer.from('GGUF'),
          number(3, 4),
          number(0, 8),
          number(entries.length * 2, 8),
        ],
        ...entries.flatMap(([key, value]) => [
          ...[
            ...string('x.words'),
            number(9, 4),
            number(8, 4),
            number(1, 8),
            ...string(key),
          ],
          ...[...string(`x.${key}`), number(4, 4), number(value, 4)],
        ]),
      ]);
      await Bun.write(path, whole);
      expect([...(await readShape(path))]).toEqual(entries);
      await Bun.write(path, whole.subarray(0, 24 + (cut % whole.length)));
      const found = [...(await readShape(path))];
      expect(found).toEqual(entries.slice(0, found.length));
    },
    60,
  );
});

test('a key spliced into JSON leaves the rest as it was', async () => {
  const keys = fc.constantFrom('a', 'b', 'c');
  const edit = fc.tuple(
    fc.dictionary(keys, fc.nat()),
    keys,
    fc.option(fc.string(), { nil: undefined }),
    fc.nat(2),
  );
  await holds(edit, ([object, key, value, indent]) => {
    const text = JSON.stringify(object, null, indent);
    expect(JSON.parse(new JsonLayout(text).set(text, key, value, 1))).toEqual({
      ...object,
      [key]: value,
    });
  });
});

const git = (cwd, ...args) =>
  Bun.spawnSync(
    ['git', '-c', 'core.excludesFile=', '-c', 'core.ignoreCase=false', ...args],
    { cwd },
  ).stdout.toString();

test.skipIf(!Bun.which('git'))(
  'nested ignore files agree with git (needs git)',
  async () => {
    const files = ['a', 'b.x', 'd/a', 'd/b.x', 'd/e/a'];
    const root = tempDir(Object.fromEntries(files.map((name) => [name, ''])));
    git(root, 'init');
    const patterns = ['a', '/a', '*.x', 'e/', 'd/*', '**/e', 'd/e', '*'];
    const lines = fc.array(
      fc.constantFrom(...patterns, ...patterns.map((one) => `!${one}`)),
      { maxLength: 3 },
    );
    const forSearch = async (rules, folder) => {
      const entries = await rules.filter(
        folder,
        readdirSync(folder, { withFileTypes: true }),
      );
      const below = (entry) =>
        entry.isDirectory()
          ? forSearch(rules, join(folder, entry.name))
          : join(folder, entry.name);
      return (await Promise.all(entries.map(below))).flat();
    };
    const forUndo = (outer, folder) => {
      const rules = withRules(outer, folder);
      return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
        const path = join(folder, entry.name);
        if (
          entry.name === '.git' ||
          isIgnored(rules.levels, path, entry.isDirectory())
        )
          return [];
        return entry.isDirectory() ? forUndo(rules, path) : path;
      });
    };
    await holds(
      fc.tuple(lines, lines),
      async ([top, inner]) => {
        writeFiles(root, {
          '.gitignore': top.join('\n'),
          'd/.gitignore': inner.join('\r\n'),
        });
        const listed = git(root, 'ls-files', '-o', '--exclude-standard')
          .split('\n')
          .filter(Boolean);
        const wanted = listed.map((name) => join(root, name)).sort();
        expect((await forSearch(new IgnoreRules(), root)).sort()).toEqual(
          wanted,
        );
        expect(forUndo(outerRules(root), root).sort()).toEqual(wanted);
      },
      100,
    );
  },
);

test.skipIf(!Bun.which('git'))(
  "a path in git's config reads as git wrote it (needs git)",
  async () => {
    const root = tempDir();
    await holds(
      textOf([...'a/. 中#;"\\'], 1),
      (path) => {
        git(root, 'config', '-f', 'config', 'core.hooksPath', path);
        expect(
          configValues(textOfFile(join(root, 'config')), 'hooksPath'),
        ).toEqual([path]);
      },
      40,
    );
  },
);
