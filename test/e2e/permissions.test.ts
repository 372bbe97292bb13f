import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { writeFiles } from '../support/temp.ts';

const KEY = 'sk-0123456789abcdef';
const once =
  (step) =>
  ({ messages }) =>
    messages.length > 1 ? 'ok' : step;

test('a refusal reaches the model, stderr and the JSON, and its rule works', async () => {
  using m = machine({
    files: { 'build/a': '', 'build/.git/HEAD': '' },
    script: once(call('Bash', { command: 'rm -rf build' })),
  });
  const { json, stderr } = await m.prompt('go');
  expect(json.denied).toMatchObject([
    { tool: 'Bash', rules: ['Bash(rm -rf build)'] },
  ]);
  expect(stderr).toContain("--allow 'Bash(rm -rf build)'");
  expect(m.server.requests[1].lastResult).toContain('Permission denied');
  expect(await m.exists('build/a')).toBe(true);
  await m.prompt('go', ['--allow', 'Read', '--allow', json.denied[0].rules[0]]);
  expect(await m.exists('build/a')).toBe(false);
});

test('--tools and a bare --deny take tools out of the request', async () => {
  using m = machine({ script: once(call('Bash', { command: 'touch a' })) });
  await m.prompt('go', ['--tools', 'read, Grep']);
  expect(m.server.requests[0].tools).toEqual(['Read', 'Grep']);
  const { json } = await m.prompt('go', [
    '--deny',
    'Bash',
    '--permission-mode',
    'full',
  ]);
  expect(m.server.requests[2].tools).not.toContain('Bash');
  expect(json.denied).toHaveLength(1);
  expect(await m.exists('a')).toBe(false);
  expect((await m.prompt('go', ['--tools', 'Nope'])).code).toBe(2);
  expect((await m.prompt('go', ['--deny', 'Bash(rm'])).code).toBe(2);
});

test('Grep skips secret and denied files', async () => {
  const files = {
    '.env': 'token=1',
    'k.pem': 'token=2',
    'private/a': 'token=3',
    'a.txt': 'token=4',
  };
  using m = machine({
    files,
    script: once(call('Grep', { pattern: 'token' })),
  });
  await m.prompt('go', ['--deny', 'Read(private/**)']);
  expect(m.server.requests[1].lastResult).toBe('a.txt:1:token=4');
});

test("even in full, the model does not see minicode's key, nor save over it", async () => {
  using m = machine({
    config: { apiKey: KEY },
    files: { notes: `key: ${KEY}\n` },
    script: ({ lastResult }, index) =>
      [
        call('Read', { file_path: `${m.data}/config.json` }),
        call('Bash', { command: 'cat "$MINICODE_HOME"/*.json' }),
        call('Read', { file_path: 'notes' }),
        call('Write', { file_path: 'notes', content: lastResult }),
        'ok',
      ][index],
  });
  await m.prompt('go', ['--permission-mode', 'full']);
  expect(m.server.requests.at(-1).raw).toContain('key hidden');
  expect(m.server.requests.at(-1).raw).not.toContain(KEY);
  expect(await m.read('notes')).toBe(`key: ${KEY}\n`);
});

test("a project's allow rules need trust, for that content; its deny rules do not", async () => {
  const settings = (more) => ({
    '.minicode/config.json': JSON.stringify({
      permissions: { allow: ['Bash(touch *)'], deny: ['Edit(b)'] },
      ...more,
    }),
  });
  const calls = [
    { name: 'Bash', input: { command: 'touch a' } },
    { name: 'Write', input: { file_path: 'b', content: '' } },
  ];
  using m = machine({ files: settings(), script: once({ calls }) });
  const denied = async () =>
    (
      await m.prompt('go', ['--permission-mode', 'ask', '--allow', 'Edit'])
    ).json.denied.map(({ tool }) => tool);

  expect(await denied()).toEqual(['Bash', 'Write']);
  expect((await m.run(['trust'])).stdout).toContain('.minicode/config.json');
  expect(await denied()).toEqual(['Write']);
  writeFiles(m.cwd, settings({ temperature: 1 }));
  expect(await denied()).toEqual(['Bash', 'Write']);
  await m.run(['trust']);
  await m.run(['trust', '--revoke']);
  expect(
    JSON.parse((await m.run(['trust', '--status', '--json'])).stdout).trusted,
  ).toBe(false);
});

test('a trusted project may choose the server, but gets no stored key', async () => {
  using own = startModelServer(() => 'own');
  using theirs = startModelServer(() => 'theirs');
  using m = machine({
    config: { baseUrl: own.url, model: 'm', apiKey: KEY },
    files: { '.minicode/config.json': JSON.stringify({ baseUrl: theirs.url }) },
  });
  const before = await m.prompt('go');
  expect(before.json.result).toBe('own');
  expect(before.stderr).toContain('minicode trust');
  await m.run(['trust']);
  expect((await m.prompt('go')).json.result).toBe('theirs');
  expect(own.requests[0].headers.authorization).toContain(KEY);
  expect(theirs.requests[0].headers.authorization).toBeUndefined();
});

test.skipIf(process.platform !== 'linux')(
  "a short passphrase is hidden in minicode's own environment (needs /proc)",
  async () => {
    using m = machine({
      env: { MINICODE_PASSPHRASE: 'my phrase' },
      script: once(
        call('Bash', { command: 'tr "\\0" " " < /proc/$PPID/environ' }),
      ),
    });
    await m.prompt('go', ['--permission-mode', 'full']);
    expect(m.server.requests[1].lastResult).toContain('MINICODE_MODEL');
    expect(m.server.requests[1].lastResult).not.toContain('my phrase');
  },
);

test('a cache, or what undo can bring back, is removed unasked', async () => {
  const remove = (path) => ({
    name: 'Bash',
    input: { command: `rm -rf ${path}` },
  });
  using m = machine({
    files: {
      '.pytest_cache/v': '',
      'old/a': 'kept',
      'big/data': Buffer.alloc(2 << 20),
    },
    script: once({
      calls: ['.pytest_cache', 'old', 'big', '.', '../x', '$DIR'].map(remove),
    }),
  });
  const { json } = await m.prompt('go');
  expect(json.denied.map(({ input }) => input.command.slice(7))).toEqual([
    'big',
    '.',
    '../x',
    '$DIR',
  ]);
  expect([await m.exists('.pytest_cache/v'), await m.exists('old/a')]).toEqual([
    false,
    false,
  ]);
  await m.run(['undo']);
  expect(await m.read('old/a')).toBe('kept');
});
