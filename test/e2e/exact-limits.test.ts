import { expect, test } from 'bun:test';
import { image } from '../support/documents.ts';
import { call, machine } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const x = (length) => 'x'.repeat(length);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const named = (count, name, content = '') =>
  Object.fromEntries(times(count, (n) => [name(n), content]));

/** All that the user and the model get to see of one run. */
async function seen({ args = ['-p', 'go'], data = {}, steps = [], ...setup }) {
  using box = machine({ script: [...steps, 'ok'], ...setup });
  writeFiles(box.data, data);
  const { stdout, stderr, code } = await box.run(args);
  expect(code).toBeLessThan(4);
  const { system = '', lastResult = '' } = box.server.requests.at(-1) ?? {};
  return [stdout, stderr, lastResult, system].join('\n');
}

const FULL = ['--permission-mode', 'full', '-p', 'go'];
const use = (name, input, more) =>
  seen({ args: FULL, steps: [call(name, input)], ...more });
const read = (name, content) =>
  use('Read', { file_path: name }, { files: { [name]: content } });
const grep = (pattern, files) => use('Grep', { pattern }, { files });
const unasked = (command) =>
  seen({
    args: ['--permission-mode', 'ask', '-p', 'go'],
    config: { contextWindow: 1_000_000 },
    steps: [call('Bash', { command })],
  });
const think = { type: 'tool', tool: 'Think', args: { thought: 'a' } };
const flow = (step) =>
  seen({
    args: ['workflow', 'validate', 'f.yaml'],
    files: { 'f.yaml': `steps:\n  - ${JSON.stringify(step)}` },
  });
const search = (input) =>
  withSite(
    () => Response.json({ results: [] }),
    (baseUrl) =>
      use('WebSearch', input, {
        config: { webSearch: { provider: 'searxng', baseUrl } },
      }),
  );

async function withSite(fetch, visit) {
  using site = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch });
  return await visit(site.url.href);
}

/** Calls the tool `a` of a server whose list has `pages`, and which answers with `content`. */
function mcp(pages, content) {
  const results = {
    initialize: () => ({
      protocolVersion: '2025-03-26',
      capabilities: { tools: {} },
      serverInfo: { name: 's', version: '1' },
    }),
    'tools/list': ({ cursor = '1' } = {}) => ({
      tools:
        cursor === '1' ? [{ name: 'a', inputSchema: { type: 'object' } }] : [],
      nextCursor: Number(cursor) < pages ? `${Number(cursor) + 1}` : undefined,
    }),
    'tools/call': () => ({ content }),
  };
  async function answer(request) {
    if (request.method !== 'POST') return new Response('', { status: 405 });
    const { id, method, params } = await request.json();
    if (id === undefined) return new Response('', { status: 202 });
    if (!results[method]) return new Response('', { status: 400 });
    return Response.json({
      jsonrpc: '2.0',
      id,
      result: results[method](params),
    });
  }
  return withSite(answer, (url) =>
    use('mcp__s__a', {}, { config: { mcpServers: { s: { url } } } }),
  );
}

function board(tasks) {
  const create = (n) => ({
    name: 'TeamTask',
    input: { action: 'create', text: `task ${n}` },
  });
  const lead = [
    call('TeamCreate', { members: 1 }),
    { calls: times(tasks, create) },
    call('TeamShutdown', { force: true }),
    'ok',
  ];
  return seen({
    script({ raw, messages }) {
      if (raw.includes('You are member1')) return new Promise(() => {});
      const step = lead.shift();
      const results = messages.filter(({ role }) => role === 'tool');
      return step === 'ok' ? results.at(-2).text : step;
    },
  });
}

const skill = (description) => `---\ndescription: ${description}\n---\nBody`;

/** What is limited, the limit, a run with so much of it, and what shows only past it. */
const LIMITS = [
  [
    'lines that Read shows',
    2000,
    (n) => read('a', 'a\n'.repeat(n)),
    /offset.*2001/,
  ],
  ['a line that Read shows', 2000, (n) => read('a', x(n)), /line cut/],
  [
    'files that Glob lists',
    200,
    (n) => use('Glob', { pattern: '*' }, { files: named(n, String) }),
    /of 201/,
  ],
  [
    'lines that Grep shows',
    200,
    (n) => grep('a', { f: 'a\n'.repeat(n) }),
    /offset.*200/,
  ],
  ['columns that Grep shows', 500, (n) => grep('x', { f: x(n) }), /omitted/],
  [
    'a file shown whole after a failed edit',
    600,
    (n) =>
      use(
        'Edit',
        { file_path: 'a', old_string: 'qq', new_string: 'b' },
        { files: { a: x(n) } },
      ),
    /Read the file and copy/,
  ],
  [
    'the side of an image',
    2000,
    async (n) => read('a.png', await image(n, 10)),
    /shown at 2000/,
  ],
  [
    'a result',
    50_000,
    (n) => mcp(1, [{ type: 'text', text: x(n) }]),
    /cut from 50001/,
  ],
  [
    'a command that permissions parse',
    64 * KIB,
    (n) => unasked(`echo ${x(n - 5)}`),
    /Permission denied/,
  ],
  [
    'the same failing call',
    3,
    (n) => seen({ steps: times(n, () => call('Read', { file_path: 'none' })) }),
    /call 4 times/,
  ],
  [
    'empty replies',
    1,
    (n) => seen({ steps: times(n, () => '') }),
    /empty replies/,
  ],
  [
    'replies with --print',
    50,
    (n) =>
      seen({
        steps: times(n - 1, (at) => call('Think', { thought: `${at}` })),
      }),
    /--max-turns/,
  ],
  [
    "a model's redirects",
    10,
    (n) =>
      withSite(
        (request) => {
          const left = Number(
            new URL(request.url).searchParams.get('left') ?? n,
          );
          return left > 0
            ? Response.redirect(`/?left=${left - 1}`, 307)
            : new Response('arrived', { status: 401 });
        },
        (baseUrl) => seen({ env: { MINICODE_BASE_URL: baseUrl } }),
      ),
    /redirects/,
  ],
  [
    "a project's configuration files and their folder",
    5000,
    (n) =>
      seen({
        args: ['trust'],
        files: named(n - 1, (at) => `.minicode/hooks/${at}`),
      }),
    /5000 files/,
  ],
  [
    "a skill's files",
    5000,
    (n) =>
      seen({
        args: ['skills', 'add', 's'],
        files: { ...named(n - 1, (at) => `s/${at}`), 's/SKILL.md': skill('d') },
      }),
    /over 5000 files/,
  ],
  [
    "a skill's description",
    1024,
    (n) =>
      seen({
        args: ['skills', 'list', '--json'],
        data: { 'skills/s/SKILL.md': skill(`${x(n - 1)}Z`) },
      }),
    /x{300}(?![xZ])/,
  ],
  [
    "a command's subfolders",
    4,
    (n) =>
      seen({
        args: ['skills', 'list'],
        data: { [`commands/${'d/'.repeat(n)}c.md`]: 'Go' },
      }),
    /over 4 subfolders/,
  ],
  [
    "an agent's description",
    300,
    (n) => seen({ data: { 'agents/a.md': skill(`${x(n - 1)}Z`) } }),
    /x{300}(?![xZ])/,
  ],
  ["a team's tasks", 500, board, /holds 500 tasks/],
  [
    "a team's first tasks",
    100,
    (n) =>
      seen({
        script: ({ messages }) =>
          messages.length === 1 && messages[0].text.endsWith('go')
            ? call('TeamCreate', { tasks: Array(n).fill('a') })
            : 'ok',
      }),
    /tasks.*<=100/,
  ],
  [
    "a workflow's time-out",
    86_400,
    (timeout) => flow({ ...think, timeout }),
    /timeout.*86400/,
  ],
  [
    "a vote's options",
    100,
    (n) =>
      flow({ type: 'vote', prompt: 'a', options: times(n, (at) => `o${at}`) }),
    /options.*100/,
  ],
  [
    "an expression's levels",
    40,
    (n) => flow({ ...think, if: `${'!'.repeat(n - 1)}true` }),
    /40 deep/,
  ],
  [
    "the pages of an MCP server's list",
    1000,
    (n) => mcp(n, []),
    /over 1000 pages/,
  ],
  [
    'an image from an MCP server',
    (5 * MIB) / 4,
    (n) =>
      mcp(1, [
        { type: 'image', mimeType: 'image/png', data: 'AAAA'.repeat(n) },
      ]),
    /over 5 MiB/,
  ],
  [
    "an MCP server's time-out",
    86_400_000,
    (timeout) =>
      seen({
        args: ['mcp', 'list'],
        config: { mcpServers: { s: { command: 'true', timeout } } },
      }),
    /86400000/,
  ],
  [
    'a page',
    5 * MIB,
    (n) =>
      withSite(
        () => new Response(x(n)),
        (url) => use('WebFetch', { url }),
      ),
    /limit of 5 MB/,
  ],
  [
    "a page's time-out",
    120,
    (timeout) =>
      withSite(
        () => new Response('a'),
        (url) => use('WebFetch', { url, timeout }),
      ),
    /timeout.*120/,
  ],
  ['a search query', 400, (n) => search({ query: x(n) }), /query.*400/],
  [
    'search results',
    20,
    (n) => search({ query: 'a', num_results: n }),
    /num_results.*20/,
  ],
  [
    'HTML to index',
    5 * MIB,
    (n) =>
      seen({
        args: ['kb', 'add', 'a.html'],
        files: { 'a.html': '<p>a</p>'.padEnd(n) },
      }),
    /5 MiB/,
  ],
  [
    "a hook's text for the model",
    10_000,
    (n) =>
      seen({
        args: FULL,
        steps: [call('Think', { thought: 'a' })],
        config: {
          hooks: {
            PostToolUse: [
              { hooks: [{ command: `printf ${x(n)} >&2; exit 2` }] },
            ],
          },
        },
      }),
    /the rest is left out/,
  ],
  [
    "a hook's refusal in JSON",
    MIB,
    (n) =>
      use(
        'Think',
        { thought: 'a' },
        {
          files: { answer: '{"decision":"block"'.padEnd(n - 1).concat('}') },
          config: {
            hooks: { PreToolUse: [{ hooks: [{ command: 'cat answer' }] }] },
          },
        },
      ),
    /over the limit of 1 MiB/,
  ],
  [
    'times that a hook refuses to stop',
    8,
    (n) =>
      seen({
        script: (_, index) => `reply ${index}`,
        config: {
          hooks: {
            Stop: [
              {
                hooks: [
                  {
                    command: `echo >> count; [ $(wc -l < count) -gt ${n} ] || exit 2`,
                  },
                ],
              },
            ],
          },
        },
      }),
    /after 8 more tries/,
  ],
];

test.each(LIMITS)(
  '%s: %i, and not one more',
  async (_name, limit, run, sign) => {
    const [at, past] = await Promise.all([run(limit), run(limit + 1)]);
    expect(at).not.toMatch(sign);
    expect(past).toMatch(sign);
  },
);
