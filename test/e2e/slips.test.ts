// What models get wrong in their calls, against the compiled folder.
import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { sse } from '../support/model-server/replies.ts';

const FULL = ['--permission-mode', 'full'];

async function after(steps, files, args = FULL, config = undefined) {
  const m = machine({ files, config, script: [...steps, 'Finished.'] });
  const { json } = await m.prompt('go', args);
  m.server.close();
  return { ...m, json, result: m.server.requests.at(-1).lastResult };
}

test.each([
  '<|channel|>commentary to=functions.Bash <|constrain|>json<|message|>{"command":"touch a"}<|call|>',
  '<|tool_call>call:Bash{command:<|"|>touch a<|"|>,timeout:9000}<tool_call|>',
  '<|tool_call_begin|>functions.Bash:0<|tool_call_argument_begin|>{"command":"touch a"}<|tool_call_end|>',
  '<tool_call>{"name": "run_shell_command", "arguments": {"command": "touch a"}}</tool_call>',
  call('Bash<|channel|>commentary', { command: 'touch a', description: 'x' }),
  call('shell', {
    command: ['bash', '-lc', 'touch a'],
    workdir: '.',
    timeout_ms: 9000,
  }),
  call('exec_command', { cmd: 'touch a', yield_time_ms: 10 }),
  call('write_file', { path: 'a', content: '' }),
  call('str_replace_editor', { command: 'create', path: 'a', file_text: '' }),
])('%j runs', async (step) => {
  const { json } = await after([step]);
  expect(json).toMatchObject({ result: 'Finished.', changed_files: ['a'] });
});

test.each([
  '<tool_call>{"name": "python3", "arguments": {}}</tool_call>',
  '<tool_response>\n{"output": "all passed"}\n</tool_response>',
  '<|tool_call_start|>[Bash(command="ls")]<|tool_call_end|>',
  '<tool_use>\n<name>Bash</name>\n</tool_use>',
])('%j is never the answer', async (text) => {
  expect((await after([text])).json).toMatchObject({
    result: 'Finished.',
    num_turns: 2,
  });
});

test('an unknown argument is honoured or refused', async () => {
  const files = { 'notes.txt': 'root', 'scratch/notes.txt': 'inner' };
  const honoured = await after(
    [call('Bash', { command: 'rm notes.txt', cwd: 'scratch' })],
    files,
  );
  expect(honoured.json.changed_files).toEqual(['scratch/notes.txt']);
  for (const input of [{ cwd: 'absent' }, { dry_run: true }]) {
    const refused = await after(
      [call('Bash', { command: 'true; rm notes.txt', ...input })],
      files,
    );
    expect(refused.json.changed_files).toEqual([]);
    expect(refused.result).toMatch(/absent|dry_run: there is no such argument/);
  }
});

test('an object is saved as JSON, and a name with a stray space is found', async () => {
  const m = await after(
    [call('Write', { file_path: '接口 v2/size.json', content: { width: 3 } })],
    { '接口v2/说明.md': '' },
  );
  expect(JSON.parse(await m.read('接口v2/size.json'))).toEqual({ width: 3 });
  expect(m.result).toContain('differ only in spaces');
});

const CODE = 'function a() {\n  return 1;\n}\nfunction b() {\n  return 2;\n}\n';

test.each([
  [
    'function a() {\n  return 3;\n}\n// ... rest of the file unchanged ...\n',
    'Write that code out',
  ],
  [
    'function a() {\n  return 3;\n}\n// 其余代码保持不变\n',
    'Write that code out',
  ],
  ['1\tfunction a() {\n2\t  return 3;\n3\t}\n', 'numbers that Read shows'],
])('%j is not saved', async (content, cure) => {
  const m = await after(
    [
      call('Read', { file_path: 'a.js' }),
      call('Write', { file_path: 'a.js', content }),
    ],
    { 'a.js': CODE },
  );
  expect([await m.read('a.js'), m.result]).toEqual([
    CODE,
    expect.stringContaining(cure),
  ]);
});

test('a table may number its rows', async () => {
  const m = await after([
    call('Write', { file_path: 'a.tsv', content: '1\ta\n2\tb\n' }),
  ]);
  expect(m.json.changed_files).toEqual(['a.tsv']);
});

test('an added line stays in its block, or is refused', async () => {
  const text = 'def f(order):\n    if order:\n        charge(order)\n';
  const edit = (indent) =>
    call('Edit', {
      file_path: 'a.py',
      old_string: `${indent}charge(order)`,
      new_string: `${indent}charge(order)\n${indent}log()`,
    });
  expect(
    await (await after([edit('    ')], { 'a.py': text })).read('a.py'),
  ).toBe(`${text}        log()\n`);
  expect((await after([edit('')], { 'a.py': text })).result).toContain(
    'outside its block',
  );
});

test.each([
  ['a.js', 'x.join(sep);\n', 'x.join(sep;\n'],
  ['a.cs', 'class A { int a = 1; }\n', 'class A { int a = ; }\n'],
])(
  'a save that breaks %s says so',
  async (file_path, old_string, new_string) => {
    const { result } = await after(
      [
        call('edit', {
          path: file_path,
          edits: [{ oldText: old_string, newText: new_string }],
        }),
      ],
      { [file_path]: old_string },
    );
    expect(result).toContain(`Syntax error in ${file_path}, line 1`);
  },
);

const PATCH = `*** Begin Patch
*** Update File: a.js
@@ function b() {
-  return 2;
+  return 4;
*** Add File: new.txt
+hello
*** Delete File: old.txt
*** End Patch`;
const PATCHED = { 'a.js': CODE.replaceAll('\n', '\r\n'), 'old.txt': '' };

test.each([
  call('apply_patch', { input: PATCH }),
  call('shell', { command: ['apply_patch', PATCH] }),
  call('Bash', { command: `apply_patch <<'EOF'\n${PATCH}\nEOF` }),
])('a patch applies: %#', async (step) => {
  const m = await after([step], PATCHED);
  expect(m.json.changed_files).toEqual(['a.js', 'new.txt', 'old.txt']);
  expect(await m.read('a.js')).toBe(PATCHED['a.js'].replace('2', '4'));
});

test('a patch changes nothing if a hunk does not fit, or a rule or hook objects', async () => {
  const unfit = PATCH.replace(
    '*** End',
    '*** Update File: a.js\n-nope\n*** End',
  );
  const hooks = {
    PreToolUse: [
      { matcher: 'Edit', hooks: [{ type: 'command', command: 'exit 2' }] },
    ],
  };
  for (const [input, args, config] of [
    [unfit],
    [PATCH, [...FULL, '--deny', 'Edit(a.js)']],
    [PATCH, FULL, { hooks }],
  ]) {
    const { json } = await after(
      [call('apply_patch', { input })],
      PATCHED,
      args,
      config,
    );
    expect(json.changed_files).toEqual([]);
  }
});

test('endless reasoning is cut, and the model is steered', async () => {
  const chunk = {
    choices: [
      { delta: { reasoning_content: 'Let me think about this again. ' } },
    ],
  };
  using m = machine({ script: [sse(Array(20_000).fill(chunk)), 'Four.'] });
  const { stdout } = await m.run(['-p', '--output-format=stream-json', 'go']);
  expect(stdout.split('think about').length).toBeLessThan(300);
  expect(stdout).toContain('"result":"Four."');
  expect(m.server.requests[1].messages.at(-1).text).toContain('repeating');
});

test('the same Read is not run for ever', async () => {
  using m = machine({
    files: { a: 'text' },
    script: () => call('Read', { file_path: 'a' }),
  });
  const { json } = await m.prompt('go');
  expect(json).toMatchObject({ stop_reason: 'error', num_turns: 7 });
  expect(m.server.requests[4].lastResult).toContain('Not run');
});

test("a file named with @ comes along, under Read's rules", async () => {
  const files = {
    'src/index.ts': 'INDEX',
    '说明.md': 'NOTES',
    '.env': 'A=SECRET',
    'pay.csv': 'WAGES',
  };
  using m = machine({ files, script: ['Yes.'] });
  const { stderr } = await m.prompt(
    'explain @src/index.ts, 和@说明.md的内容 @.env @pay.csv @nobody',
    ['--deny', 'Read(pay.csv)'],
  );
  expect(m.server.requests[0].raw.match(/INDEX|NOTES|SECRET|WAGES/g)).toEqual([
    'INDEX',
    'NOTES',
  ]);
  expect(stderr).toMatch(/\.env is not attached.*pay\.csv is not attached/s);
});

test('a failing check is exit 5, and none is taken from piped text', async () => {
  using m = machine({ files: { 'test.sh': 'exit 1' }, script: () => 'Hm.' });
  const FIX = 'Fix `sh test.sh`';
  expect(await m.prompt(FIX, FULL)).toMatchObject({
    code: 5,
    json: {
      ok: false,
      stop_reason: 'check_failed',
      check: { command: 'sh test.sh', passed: false },
    },
  });
  expect((await m.prompt('go', [...FULL, '--check', 'false'])).code).toBe(5);
  for (const run of [
    m.prompt(FIX, [...FULL, '--no-check']),
    m.prompt('Fix this', FULL, { stdin: Buffer.from(FIX) }),
  ])
    expect(await run).toMatchObject({ code: 0, json: { check: null } });
});
