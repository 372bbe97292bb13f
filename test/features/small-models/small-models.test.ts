// Replies marked "real" are as Granite 3.3 2B or SmolLM3-3B wrote them, with
// the names changed to fit the project here.
import { expect, test } from 'bun:test';
import { agent } from '../../support/agent.ts';
import { sse } from '../../support/model-server/replies.ts';

const HALF = 'def half(n):\n    """Half of n."""\n    return n / 3\n';
const TEST = 'from calc import half\nassert half(4) == 2\n';
const FIX = 'calc.py has a bug: `python3 -B test_calc.py` fails. Fix it.';
const block = (code, language = 'python') =>
  `\`\`\`${language}\n${code}\n\`\`\``;
const half = (body) => `def half(n):\n    return ${body}`;
const GOOD = block(half('n / 2'));

const start = ({ config, flags, ...rest }) =>
  agent({
    files: { 'calc.py': HALF, 'test_calc.py': TEST },
    config: { smallModel: true, ...config },
    flags: { permissions: { mode: 'full' }, ...flags },
    ...rest,
  });
const seen = ({ server }, index) =>
  server.requests[index].messages.map(({ text }) => text).join('\n');
const listing = (n_params) => ({
  routes: {
    '/v1/models': {
      data: [{ id: 'x', owned_by: 'llamacpp', meta: { n_params } }],
    },
  },
});

test.each([
  ['its name', { env: { MINICODE_MODEL: 'granite3.3:2b' } }, true],
  ["the server's word", { server: listing(2.5e9) }, true],
  ['a large size', { server: listing(8e9) }, false],
  [
    'the active part of its name',
    { env: { MINICODE_MODEL: 'Qwen3-30B-A3B' } },
    false,
  ],
  [
    'a setting',
    { server: listing(2.5e9), config: { smallModel: false } },
    false,
  ],
  [
    'native calls',
    { server: listing(2.5e9), config: { toolCalls: 'native' } },
    false,
  ],
])('a model is small or not by %s', async (_, options, small) => {
  await using a = await agent({ script: ['Hi.'], ...options });
  await a.session.run('hi');
  const [{ tools, system, bytes, body }] = a.server.requests;
  expect([
    tools.length === 0,
    system.includes('RUN:'),
    bytes < 1000,
    body.temperature === 0,
  ]).toEqual(Array(4).fill(small));
});

test.each([
  ['that is still loading is asked again', 503, [false, true, true], 2],
  ['that has no list of models is asked once', 404, [false, false, false], 1],
])('a server %s', async (_, status, small, asks) => {
  let asked = 0;
  const list = listing(2.5e9).routes['/v1/models'];
  const answer = () => (asked++ ? list : new Response('{}', { status }));
  await using a = await agent({
    script: () => 'Hi.',
    server: { routes: { '/v1/models': answer } },
    config: { contextWindow: 8192 },
  });
  for (const _ of small) await a.session.run('hi');
  const told = a.server.requests.map(({ system }) => system.includes('RUN:'));
  expect([told, asked]).toEqual([small, asks]);
});

test("the user's own temperature and tools hold", async () => {
  await using a = await start({
    config: { temperature: 0.5 },
    session: { tools: ['Read', 'TodoWrite'] },
    script: ['Hi.'],
  });
  await a.session.run('hi');
  const [{ tools, system, body }] = a.server.requests;
  expect([tools, body.temperature, system.includes('RUN:')]).toEqual([
    ['Read', 'TodoWrite'],
    0.5,
    false,
  ]);
});

test('it is shown the code and the failure, and its block becomes an edit', async () => {
  await using a = await start({
    script: [
      `It divides by three.\n${GOOD}\nAll tests pass!`,
      `Done:\n${block(half('0'))}`,
    ],
  });
  expect(await a.session.run(FIX)).toMatchObject({
    stopReason: 'end_turn',
    changedFiles: ['calc.py'],
    check: { passed: true },
  });
  expect(await a.read('calc.py')).toBe(HALF.replace('3', '2'));
  for (const part of [HALF, TEST, 'AssertionError'])
    expect(seen(a, 0)).toContain(part);
  expect(seen(a, 1)).toStartWith(seen(a, 0));
  expect(seen(a, 1)).not.toContain('All tests pass');
});

test.each([
  ['What is 2+2?', /^Files in the project: .*2\+2.*just answer it\.$/s],
  ['Say hi', /^(?!Files).*Say hi.*Files in the project: [^\n]*$/s],
])('the list of files has one lasting place for %p', async (prompt, order) => {
  await using a = await start({ script: () => 'Four.' });
  await a.session.run(prompt);
  await a.session.run('thanks');
  expect(seen(a, 0)).toMatch(order);
  expect(seen(a, 0).split('Files in the project')).toHaveLength(2);
  expect(seen(a, 1)).toStartWith(seen(a, 0));
});

test('a reply is not listened to past its edit', async () => {
  const chunk = (content) => ({ choices: [{ delta: { content } }] });
  const endless = new Response(
    async function* () {
      yield await sse([...`${GOOD}\n`].map(chunk)).text();
      await new Promise(() => {});
    },
    { headers: { 'content-type': 'text/event-stream' } },
  );
  await using a = await start({ script: [endless, 'Done.'] });
  expect((await a.session.run(FIX)).check.passed).toBe(true);
});

test('a fresh start hides the failed attempt and the old body, after a resume too', async () => {
  await using a = await start({
    script: [block(half('n / 5')), GOOD, 'Done.'],
  });
  expect((await a.session.run(FIX)).stopReason).toBe('end_turn');
  expect(seen(a, 1)).toContain('Half of n.');
  expect(seen(a, 1)).not.toMatch(/n \/ [35]/);
  const { id } = a.session;
  await a.app.closeSession(a.session);
  const resumed = await a.app.openSession({
    cwd: a.cwd,
    attended: false,
    from: { kind: 'resume', id },
  });
  expect(JSON.stringify(resumed.log.messages)).toContain('n / 5');
  expect(JSON.stringify(resumed.context.messages())).not.toContain('n / 5');
});

test.each([
  [
    'only a diagnosis',
    '\nThe bug is that the function `half` does not divide by two. The corrected function should.',
  ],
  [
    'a line that belongs nowhere',
    `The issue is that the \`half\` function is not defined in the global scope.\n\nCorrected calc.py:\n${block('half = half')}`,
  ],
  ['the same code again', `calc.py\n${block(HALF.trim())}`],
  [
    'a new test',
    `\nThe bug is in the check function.\n\n${block('from calc import half\nassert half(4) == 4 / 3')}`,
  ],
  [
    'a rewritten test function',
    block(
      'import math\nfrom calc import half\ndef test_half():\n    assert math.isclose(half(4), 2)\ntest_half()',
    ),
  ],
  ['a labelled new test', `test_calc.py\n${block('assert True')}`],
  [
    'a made-up result',
    '<tool_response>\n{"output": "all passed"}\n</tool_response>',
  ],
])('real: %s is no success, and changes nothing', async (_, reply) => {
  await using a = await start({ script: [reply, GOOD, 'Done.'] });
  expect(await a.session.run(FIX)).toMatchObject({
    stopReason: 'end_turn',
    replies: 3,
    changedFiles: ['calc.py'],
  });
  expect(await a.read('calc.py')).toBe(HALF.replace('3', '2'));
});

test('real: code with no fence is an edit', async () => {
  await using a = await start({ script: [`\n${half('n / 2')}`, 'Done.'] });
  expect((await a.session.run(FIX)).check.passed).toBe(true);
});

test('real: a made-up output is replaced by a run, and an unasked change is not made', async () => {
  await using a = await start({
    script: [
      'Output: 31928\n\nRUN: echo 215731\nIt printed 31928.',
      `The script was modified.\n\nCODE CHANGE:\ncalc.py\n${GOOD}`,
    ],
  });
  expect(
    (await a.session.run('Run the script and tell me what it prints.'))
      .changedFiles,
  ).toEqual([]);
  expect(seen(a, 1)).toMatch(/RUN: echo 215731\n+Output:\n```\n215731/);
});

test('real: each block goes to the file that its sentence names', async () => {
  await using a = await start({
    files: {
      'conf.py': 'MAX = 17\n',
      'main.py': 'import conf\nprint(conf.MAX)\n',
    },
    script: [
      `1. Rename MAX to LIMIT in conf.py:\n${block('LIMIT = 17')}\n\n2. Rename MAX to LIMIT in main.py:\n${block('import conf\nprint(conf.LIMIT)')}`,
      'Done.',
    ],
  });
  expect(
    (await a.session.run('Rename MAX to LIMIT in conf.py and main.py.'))
      .changedFiles,
  ).toEqual(['conf.py', 'main.py']);
  expect(await a.read('conf.py')).toBe('LIMIT = 17\n');
});

test('real: a line tacked on to finished code does not start a loop', async () => {
  const reply = `${block(`${HALF}\ndef triple(n):\n    return n * 3`)}\nREAD: calc.py`;
  await using a = await start({ script: () => reply });
  expect(
    await a.session.run('Add a function triple(n) to calc.py.'),
  ).toMatchObject({
    stopReason: 'end_turn',
    replies: 2,
    changedFiles: ['calc.py'],
  });
});

test.each([
  ['a command that was cut off', { text: 'RUN: rm calc.py', finish: 'length' }],
  [
    'a block that was cut off',
    { text: `calc.py\n${GOOD.slice(0, -8)}`, finish: 'length' },
  ],
  [
    'a file that ends at an inner fence',
    `a.md\n${block(`Run:\n${block('make', 'sh')}\nMore.`, 'md')}`,
  ],
])('%s does nothing', async (_, reply) => {
  await using a = await start({ script: [reply, 'No.'] });
  expect(
    (await a.session.run('Change calc.py, and write a.md')).changedFiles,
  ).toEqual([]);
});

test("evidence and edits obey the user's rules and hooks", async () => {
  await using a = await start({
    files: {
      'calc.py': HALF,
      'pay.csv': 'WAGES',
      '.env': 'A=SECRET',
      'b.txt': 'HOOKED',
    },
    flags: {
      permissions: { mode: 'auto', deny: ['Read(pay.csv)', 'Edit(calc.py)'] },
    },
    extensions: [
      {
        name: 'guard',
        beforeTool: ({ input }) =>
          input.file_path === 'b.txt' ? { deny: 'no' } : undefined,
      },
    ],
    script: [`calc.py\n${GOOD}`, 'Refused.'],
  });
  const { denied, changedFiles } = await a.session.run(
    'Change calc.py to use pay.csv, .env and b.txt',
  );
  expect(seen(a, 0)).not.toMatch(/WAGES|SECRET|HOOKED/);
  expect([denied.map(({ tool }) => tool), changedFiles]).toEqual([
    ['Edit'],
    [],
  ]);
});

test('in a long file, the function under test is found though no file is named', async () => {
  const filler = Array.from(
    { length: 200 },
    (_, n) => `def other${n}():\n    return ${n}\n`,
  ).join('\n');
  await using a = await start({
    files: {
      'lib/calc.py': `${filler}\n${HALF}`,
      'test_all.py':
        'import unittest\nfrom lib import calc\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(calc.half(4), 2)\n',
    },
    script: [GOOD, 'Done.'],
  });
  expect(
    (await a.session.run('Make `python3 -B -m unittest` pass')).check.passed,
  ).toBe(true);
  expect(seen(a, 0)).toContain('n / 3');
  expect(seen(a, 0)).not.toContain('other7');
});

test('two blocks for one file both land, and an example after them does not', async () => {
  const third = 'def third(n):\n    return n / 3';
  const example = block(
    'from calc import half\nx = half(2)\ny = half(4)\nprint(x, y)',
  );
  await using a = await start({
    script: [
      `calc.py\n${GOOD}\ncalc.py\n${block(third)}\nExample:\n${example}`,
      'Done.',
    ],
  });
  await a.session.run('Change half in calc.py, and add third.');
  expect(await a.read('calc.py')).toBe(`${HALF.replace('3', '2')}\n${third}\n`);
});

test.each([
  ['Write a cleanup command, but do not run it', 1],
  ['Delete calc.py', 2],
])('a shell block is never run as it stands: %j', async (prompt, replies) => {
  await using a = await start({ script: () => block('rm calc.py', 'bash') });
  expect(await a.session.run(prompt)).toMatchObject({
    changedFiles: [],
    replies,
  });
});
