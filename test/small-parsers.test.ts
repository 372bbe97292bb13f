// biome-ignore-all lint/suspicious/noTemplateCurlyInString: workflow and MCP syntax
import { expect, test } from 'bun:test';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { tabulate } from '../src/features/hooks/table.ts';
import { commandsOf } from '../src/features/mcp/prompts.ts';
import { formatMemory, readMemory } from '../src/features/memory/format.ts';
import {
  fromBoundary,
  readable,
  toBoundary,
} from '../src/features/shell/clean.ts';
import { fillPlaceholders } from '../src/features/skills/placeholders.ts';
import { stepsOf } from '../src/features/strategies/steps.ts';
import { firstPiece } from '../src/frontends/tui/render/pieces.ts';
import { proxyFor } from '../src/platform/http/proxy.ts';
import { encode, lines } from '../src/platform/sandbox/messages.ts';
import { sectionsOf } from '../src/services/documents/index.ts';
import { readAddress } from '../src/services/llm/address.ts';
import { expandVariables } from '../src/services/mcp/server-config.ts';
import { analyzeCommand } from '../src/services/permission/command/index.ts';
import {
  evaluate,
  interpolateCommand,
} from '../src/services/workflow/expression.ts';
import { agent } from './support/agent.ts';
import { docx, image, paragraph, pdf, xlsx } from './support/documents.ts';
import { call } from './support/minicode.ts';
import { holds, textOf } from './support/property.ts';
import { runSlash } from './support/slash.ts';
import { tempDir } from './support/temp.ts';

const some = (arbitrary, maxLength = 5) =>
  fc.array(arbitrary, { minLength: 1, maxLength });
const word = textOf([...'abc中'], 1);
const windows = fc.constantFrom('cmd', 'powershell');
const analyze = (line, dialect) =>
  analyzeCommand(line, dialect, { cwd: '/p', home: '/h' });

test('a command in a Windows line is found, or said to be hidden', async () => {
  const other = fc.constantFrom(
    'dir',
    'echo "a & b"',
    "echo 'a'",
    'echo ^"',
    'echo `"',
    'type a 2>&1',
    'echo %a%',
  );
  const joint = fc.constantFrom(' && ', '||', '|', '\r\n', ' & ');
  const before = fc.array(fc.tuple(other, joint), { maxLength: 3 });
  await holds(fc.tuple(before, windows), ([parts, dialect]) => {
    const found = analyze(`${parts.flat().join('')}marker x`, dialect);
    if (!found.hidesPrograms)
      expect(found.parts.at(-1).spellings).toContain('marker x');
  });
});

test('a value in a Windows command starts no other command', async () => {
  const template = fc.constantFrom('echo ${{ v }}', 'echo "a ${{ v }} b"');
  const value = textOf([..."a &|'\\", ' && ']);
  await holds(fc.tuple(template, value, windows), ([text, v, dialect]) => {
    const line = interpolateCommand(text, { v }, dialect);
    expect(analyze(line, dialect).parts).toHaveLength(1);
  });
});

test('arithmetic in an expression agrees with JavaScript', async () => {
  const term = fc.tuple(
    fc.constantFrom('+', '-', '*'),
    fc.integer({ min: 1, max: 99 }),
  );
  await holds(some(term), (terms) => {
    const text = `7 ${terms.flat().join(' ')}`;
    expect(evaluate(text, {})).toBe(new Function(`return ${text}`)());
  });
});

test('NO_PROXY exempts a domain and those below it, and no lookalike', async () => {
  const domain = some(textOf([...'ab'], 1), 2).map(
    (labels) => `${labels.join('.')}.test`,
  );
  const style = fc.tuple(
    fc.constantFrom('', '.', '*.'),
    fc.constantFrom(',', ', ', ' '),
  );
  await holds(fc.tuple(domain, style), async ([name, [lead, gap]]) => {
    const env = {
      HTTP_PROXY: 'proxy.test',
      NO_PROXY: `other.test${gap}${lead}${name.toUpperCase()}`,
    };
    const isDirect = async (host) =>
      !(await proxyFor(new URL(`http://${host}`), env));
    const hosts = [name, `x.${name}`, `x${name}`, `${name}.x`];
    expect(await Promise.all(hosts.map(isDirect))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

test('an address keeps its host and port, however it was typed', async () => {
  const parts = fc.tuple(
    fc.constantFrom('', 'http://', ' HTTP://'),
    fc.constantFrom('gpu.test', '192.0.2.7', '[::1]'),
    fc.integer({ min: 1024, max: 65_535 }),
    fc.constantFrom('', '/', '/v1', '/v1/chat/completions '),
  );
  await holds(parts, ([scheme, host, port, path]) => {
    const { baseUrl } = readAddress(`${scheme}${host}:${port}${path}`);
    expect(baseUrl.replace(/\/v1$/, '')).toBe(`http://${host}:${port}`);
  });
});

test("a variable's value goes into an MCP entry as it is", async () => {
  const value = textOf([...'a$&{}"\\', '${B}'], 1);
  const form = fc.constantFrom('$A', '${A}', '${A:-other}');
  await holds(fc.tuple(value, form), ([A, written]) => {
    const args = [`-${written}/`, '${C:-d}', '$C'];
    expect(expandVariables({ args }, { A, B: 'no' })).toEqual({
      config: { args: [`-${A}/`, 'd', '$C'] },
      unset: ['C'],
    });
  });
});

test("a hook's matcher takes the names that it lists, however they are joined", async () => {
  const tools = ['Bash', 'BashOutput', 'Edit', 'MultiEdit', 'mcp__a-b__c'];
  const joint = fc.constantFrom('|', ' | ', ', ', '｜', '，', '\u00a0|\u00a0');
  await holds(
    fc.tuple(fc.subarray(tools, { minLength: 1 }), joint),
    ([names, gap]) => {
      const group = { matcher: names.join(gap), hooks: [{ command: 'a' }] };
      const [{ matcher }] = tabulate([
        { settings: { PreToolUse: [group] } },
      ]).hooks;
      expect(tools.filter((name) => matcher.test(name))).toEqual(names);
    },
  );
});

test('the steps of a plan are its outer list', async () => {
  const mark = fc.constantFrom(
    (n) => `${n}.`,
    (n) => `**Step ${n}:**`,
    (n) => `${n}、`,
    () => '-',
  );
  const aside = fc.constantFrom(
    '',
    '\n   - detail',
    '\n```\n1. code\n```',
    '\r',
  );
  await holds(
    fc.tuple(some(word, 15), mark, aside),
    ([steps, marked, more]) => {
      const plan = steps.map((step, at) => `${marked(at + 1)} ${step}${more}`);
      const found = stepsOf(`The plan:\n${plan.join('\n')}`);
      expect(found).toHaveLength(Math.min(steps.length, 12));
      expect(found.join('; ')).toBe(steps.join('; '));
    },
  );
});

test('quoted arguments reach a skill, an MCP prompt and a workflow whole', async () => {
  const flow =
    'inputs: { a: {}, b: {} }\noutputs: { both: "[${{ inputs.a }}][${{ inputs.b }}]" }\nsteps: [{ type: assert, that: "true" }]';
  await using box = await agent({ files: { 'f.yaml': flow } });
  const skill = {
    name: 's',
    source: { kind: 'command' },
    body: '[$1][$ARGUMENTS[1]]',
  };
  const getPrompt = (_, { a, b }) => ({
    messages: [{ content: { type: 'text', text: `[${a}][${b}]` } }],
  });
  const prompts = [{ name: 'p', arguments: [{ name: 'a' }, { name: 'b' }] }];
  const server = {
    name: 's',
    offer: { prompts },
    use: (_, work) => work({ getPrompt }),
  };
  const [prompt] = commandsOf(server, new Set());
  const phrase = textOf([..."a ='中", '$1', '$&']).map((text) => `x${text}x`);
  await holds(
    fc.tuple(phrase, phrase),
    async ([a, b]) => {
      const wanted = `[${a}][${b}]`;
      expect(fillPlaceholders(skill, `"${a}" "${b}"`, {})).toBe(wanted);
      expect(await prompt.run(`"${a}" "${b}"`, {})).toEqual({ prompt: wanted });
      const { text } = await runSlash(
        box.session,
        `/workflow f.yaml a="${a}" b="${b}"`,
      );
      expect(text).toContain(wanted);
    },
    30,
  );
});

test('an image is attached wherever a prompt names it', async () => {
  const dot = await image(1, 1);
  await using box = await agent({
    files: { 'a.png': dot, 'my 图.PNG': dot },
    script: () => 'ok',
  });
  const name = fc.constantFrom('@a.png', '@"my 图.PNG"', '@my\\ 图.PNG');
  const before = fc.constantFrom('', 'see ', '看', '(', 'me@b.png ');
  const after = fc.constantFrom('', '.', ', and', '的颜色', ')');
  await holds(
    fc.tuple(before, name, after),
    async (parts) => {
      await box.session.run(parts.join(''));
      const { content } = box.server.requests.at(-1).body.messages.at(-1);
      expect(content.filter(({ type }) => type === 'image_url')).toHaveLength(
        1,
      );
    },
    25,
  );
});

test('a range of pages shows those pages', async () => {
  const pages = [1, 2, 3, 4];
  let range = '';
  await using box = await agent({
    files: { 'a.pdf': pdf(pages.map((n) => `text${n}`)) },
    script: ({ messages }) =>
      messages.at(-1).role === 'tool'
        ? 'ok'
        : call('Read', { file_path: 'a.pdf', pages: range }),
  });
  const page = fc.constantFrom(...pages);
  await holds(
    fc.tuple(page, page, fc.constantFrom('-', ' - ')),
    async ([first, last, dash]) => {
      range = `${first}${dash}${last}`;
      await box.session.run('go');
      const shown =
        box
          .results()
          .at(-1)
          .text.match(/(?<=text)\d/g) ?? [];
      expect(shown.map(Number)).toEqual(pages.slice(first - 1, last));
    },
    15,
  );
});

test('a docx keeps its paragraphs, and an xlsx its cells in their columns', async () => {
  const folder = tempDir();
  const convert = async (name, bytes) => {
    await Bun.write(join(folder, name), await bytes);
    return (await Array.fromAsync(sectionsOf(join(folder, name))))[0].markdown;
  };
  const column = fc.constantFrom('A', 'B', 'Z', 'AA', 'XFD');
  const text = textOf([...'a中&<"'], 1).map((one) => `a${one}`);
  await holds(
    fc.dictionary(column, text, { minKeys: 1 }),
    async (cells) => {
      const texts = Object.values(cells);
      const body = texts.map((one) => paragraph(Bun.escapeHTML(one))).join('');
      expect(await convert('a.docx', docx(body))).toBe(texts.join('\n\n'));
      const row = Object.entries(cells).map(
        ([at, one]) =>
          `<c r="${at}1" t="str"><v>${Bun.escapeHTML(one)}</v></c>`,
      );
      const table = await convert(
        'a.xlsx',
        xlsx({ s: `<row r="1">${row.join('')}</row>` }),
      );
      const [names, , values] = table
        .split('\n')
        .map((line) => line.slice(2, -2).split(' | ').slice(1));
      expect(
        Object.fromEntries(names.map((name, at) => [name, values[at]])),
      ).toEqual({ ...cells });
    },
    25,
  );
});

test('a memory reads back as it was saved', async () => {
  const file = join(tempDir(), 'm.md');
  const draft = fc.record({
    type: fc.constantFrom('fact', 'decision'),
    importance: fc.double({ min: 0, max: 1, noNaN: true }),
    text: textOf([...'a 中\n', '---\n', 'type: b\n', '```'], 1).map((one) =>
      `${one}a`.trim(),
    ),
  });
  await holds(draft, async (saved) => {
    await Bun.write(file, formatMemory(saved));
    expect(await readMemory(file, 'user')).toMatchObject({ ...saved });
  });
});

test("a command's output is cut between characters, and shows each line's last drawing", async () => {
  const lines = some(some(textOf([...'a中😀'], 1), 3));
  await holds(fc.tuple(lines, fc.nat()), async ([drawings, cut]) => {
    const text = drawings.map((line) => line.join('\x1b[0m\r')).join('\r\n');
    expect(await readable(Buffer.from(text))).toBe(
      drawings.map((line) => line.at(-1)).join('\n'),
    );
    const whole = `${text}.`;
    const bytes = Buffer.from(whole);
    const at = cut % bytes.length;
    expect(whole).toStartWith(toBoundary(bytes.subarray(0, at)).toString());
    expect(whole).toEndWith(fromBoundary(bytes.subarray(at)).toString());
  });
});

test('long Markdown is drawn in pieces that know whether a fence is open', async () => {
  const block = fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 3000 }));
  await holds(
    some(block, 8),
    (blocks) => {
      let rest = blocks
        .map(([isCode, n]) =>
          isCode
            ? `\`\`\`\`ts\n${'code\n```\n'.repeat(n)}\`\`\`\`\n\n`
            : 'prose\n\n'.repeat(n),
        )
        .join('');
      for (let piece = { fence: undefined }; rest; ) {
        piece = firstPiece(rest, piece.fence);
        expect(piece.length).toBeWithin(1, 12_001);
        rest = rest.slice(piece.length);
        expect(piece.fence).toBe(
          /^(code|```+)\n/.test(rest) ? '````ts' : undefined,
        );
      }
    },
    30,
  );
});

test("the sandbox's messages survive any split", async () => {
  const messages = fc.array(
    fc.record({ text: fc.string({ unit: 'grapheme' }) }),
  );
  await holds(
    fc.tuple(messages, fc.integer({ min: 1, max: 9 })),
    async ([sent, size]) => {
      const bytes = Buffer.from(sent.map(encode).join(''));
      const chunks = Array.from(
        { length: Math.ceil(bytes.length / size) },
        (_, at) => bytes.subarray(at * size, (at + 1) * size),
      );
      expect(
        await Array.fromAsync(lines(chunks), (line) => JSON.parse(line)),
      ).toEqual(sent);
    },
  );
});
