import { expect, test } from 'bun:test';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { call, machine, until } from '../support/minicode.ts';
import { oauthServer } from '../support/oauth.ts';
import { serve } from '../support/serve.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const skill = (text) => `---\ndescription: ${text}\n---\n${text}`;
const FILES = {
  'Config.json': '{"systemPrompt": "FROM-CONFIG"}',
  'mcp.json': '{"mcpServers": {"off": {"command": "x", "disabled": true}}}',
  'Skills/mine/skill.md': skill('FROM-SKILL'),
  'commands/deep/go.md': 'FROM-COMMAND',
  'agents/helper.md': skill('FROM-AGENT'),
  'memory/tabs.md': '---\ncreated: 2020-01-01\n---\nIndent with tabs.',
  'workflows/flow.yaml': 'name: flow\nsteps:\n  - id: a\n    prompt: hi\n',
};

/** The recovery key spares each run the key derivation. */
async function sealed(files, options) {
  const TMPDIR = tempDir();
  const box = machine({ ...options, env: { TMPDIR } });
  writeFiles(box.data, files);
  box.env.MINICODE_PASSPHRASE = 'correct horse';
  await box.run(['vault', 'seal']);
  box.env.MINICODE_PASSPHRASE = (
    await box.run(['vault', 'recovery-key'])
  ).stdout;
  const inClear = () =>
    [...new Bun.Glob('minicode-vault-*/**').scanSync(TMPDIR)]
      .map((name) => name.replaceAll('\\', '/').replace(/^[^/]*\//, ''))
      .sort();
  return Object.assign(box, { inClear, TMPDIR });
}

test('the subcommands say the same of a vault as of a clear folder', async () => {
  const files = { 'a.md': 'A heron stands.' };
  using clear = machine({ files });
  writeFiles(clear.data, FILES);
  using vault = await sealed(FILES, { files });
  for (const command of [
    'skills list',
    'skills remove mine',
    'skills list',
    'memory list',
    'memory search tabs',
    'mcp list',
    'mcp remove off',
    'mcp list',
    'workflow list',
    'kb add a.md',
    'kb search heron',
    'kb list',
    'trust',
    'audit --verify',
    'forget .',
  ]) {
    const [expected, found] = await Promise.all(
      [clear, vault].map(async (box) => {
        const { stdout, stderr, code } = await box.run(command.split(' '));
        const text = (stdout + stderr)
          .replaceAll(join(box.data, '/'), 'vault:')
          .replaceAll(box.cwd, '.')
          .replace(/ +/g, ' ');
        return { command, text, code };
      }),
    );
    expect(found).toEqual(expected);
  }
  expect(fs.readdirSync(vault.TMPDIR)).toEqual([]);
});

test('a run uses skills and memories without a clear copy of them', async () => {
  let inClear = [];
  using box = await sealed(
    {
      ...FILES,
      'AGENT.md': 'FROM-INSTRUCTIONS @memory/notes/more.md',
      'memory/notes/more.md': 'FROM-IMPORT',
    },
    {
      script() {
        inClear = box.inClear();
        return 'ok';
      },
    },
  );
  await box.prompt('/deep:go Indent with what?', ['--agent', 'helper']);
  const { raw } = box.server.requests.at(-1);
  for (const part of ['INSTRUCTIONS', 'IMPORT', 'SKILL', 'COMMAND', 'AGENT'])
    expect(raw).toContain(`FROM-${part}`);
  expect(raw).toContain('Indent with tabs.');
  expect(inClear.filter((name) => /skill|command|tabs/i.test(name))).toEqual(
    [],
  );
});

test.skipIf(process.platform !== 'linux')(
  'on Linux, a skill’s script runs in a sandbox that began before it was loaded, and after a resume',
  async () => {
    const run = (raw, pattern) =>
      call('Bash', { command: `sh ${pattern.exec(raw)[1]}/run.sh` });
    const steps = [
      () => call('Bash', { command: 'touch first' }),
      () => call('Skill', { skill: 'mine' }),
      ({ raw }) => run(raw, /own files start at ([^\s\\]+)/),
      () => 'done',
      ({ raw }) => run(raw, /mine have moved from \S+ to ([^\s\\"]+)/),
      () => 'done',
    ];
    using box = await sealed(
      {
        'skills/mine/SKILL.md': skill('Mine'),
        'skills/mine/run.sh': '. "$(dirname "$0")/../shared/lib.sh"',
        'skills/shared/lib.sh': 'echo made >> made.txt',
      },
      { script: (request) => steps.shift()(request) },
    );
    expect((await box.prompt('Go')).json.denied).toEqual([]);
    expect((await box.prompt('Again', ['-c'])).json.denied).toEqual([]);
    expect(await box.read('made.txt')).toBe('made\nmade\n');
  },
);

test('what is edited or added among the clear copies is sealed at the end', async () => {
  using box = await sealed(FILES, {
    script(_, n) {
      const [root] = fs
        .readdirSync(box.TMPDIR)
        .filter((name) => /vault-[^.]*$/.test(name));
      if (n === 0)
        writeFiles(join(box.TMPDIR, root), {
          'Config.json': '{"systemPrompt": "EDITED"}',
          'Skills/new/SKILL.md': skill('ADDED'),
        });
      return 'ok';
    },
  });
  await box.prompt('one');
  await box.prompt('two');
  expect(box.server.requests.at(-1).raw).toMatch(/EDITED.*ADDED/);
});

test.skipIf(process.platform === 'win32')(
  'vault edit shows skills and memories, and takes a removal (POSIX)',
  async () => {
    using box = await sealed(FILES);
    const EDITOR = `sh -c 'rm "$0/memory/tabs.md"; sed -i.bak s/FROM/NEW/ "$0/Skills/mine/skill.md"'`;
    expect(
      (await box.run(['vault', 'edit', '.'], { env: { EDITOR } })).code,
    ).toBe(0);
    expect((await box.run(['memory', 'list', '--json'])).stdout).toBe('[]\n');
    expect((await box.run(['skills', 'list'])).stdout).toContain('NEW-SKILL');
  },
);

test.skipIf(process.platform === 'win32')(
  'a hook finds the whole log at each step, also if it removed the copy (POSIX)',
  async () => {
    const command = `p=$(sed 's/.*"transcript_path":"\\([^"]*\\).*/\\1/'); n=$(ls | wc -l); cp "$p" log$((n)); [ $n != 1 ] || rm "$p"`;
    const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command }] }] };
    const calls = [0, 1, 2, 3].map((n) => call('Glob', { pattern: `${n}` }));
    using box = await sealed(
      { 'config.json': JSON.stringify({ hooks }) },
      { script: [...calls, 'done'] },
    );
    await box.prompt('Go');
    const out = join(tempDir(), 'out');
    await box.run(['vault', 'export', out, 'projects']);
    const [file] = new Bun.Glob('**/sessions/*.jsonl').scanSync(out);
    const whole = fs.readFileSync(join(out, file), 'utf8');
    for (const n of [0, 1, 2, 3]) {
      const seen = await box.read(`log${n}`);
      expect(whole).toStartWith(seen);
      expect(seen.split('\n').at(-2)).toContain(`"pattern":"${n}"`);
    }
  },
);

test('a login that is saved meanwhile by another process is kept', async () => {
  using remote = oauthServer(() => 'an-access-token');
  const url = `${remote.url}mcp`;
  const mcpServers = { slow: { url }, other: { url } };
  using box = await sealed({ 'config.json': JSON.stringify({ mcpServers }) });
  const login = box.spawn(['mcp', 'login', 'slow']);
  const { value } = await login.stdout.getReader().read();
  await box.run(['mcp', 'login', 'other', '--token', 'another-token']);
  await fetch(/http\S+/.exec(Buffer.from(value).toString())[0]);
  expect(await login.exited).toBe(0);
  await box.run(['vault', 'export', 'out']);
  expect(JSON.parse(await box.read('out/keys.json')).mcp).toContainAllKeys([
    'slow',
    'other',
  ]);
});

test('an @ before words that are too long for a name is text', async () => {
  const text = `请联系 @${'张三'.repeat(30)}`;
  using box = await sealed({ 'AGENT.md': text }, { script: ['ok'] });
  expect((await box.prompt('Go')).code).toBe(0);
  expect(box.server.requests[0].raw).toContain(text);
});

test('an error names a file as vault edit takes it', async () => {
  using box = await sealed({ 'config.json': '{"nonsense": 1}' });
  expect((await box.prompt('Go')).stderr).toStartWith(
    'minicode: vault:config.json:1:',
  );
});

test.skipIf(process.platform === 'win32')(
  'a running server follows edits from elsewhere, and makes a lost copy again (POSIX)',
  async () => {
    using box = await sealed(
      {
        'AGENT.md': 'RULE-OLD',
        'skills/mine/SKILL.md': skill('Mine'),
        'skills/mine/ref.txt': 'Read me.',
      },
      { script: () => 'ok' },
    );
    await using server = await serve(box);
    await box.run(['vault', 'edit', 'AGENT.md'], {
      env: { EDITOR: 'echo RULE-NEW >' },
    });
    const { id } = await server.api('POST', '/api/sessions', {});
    const send = (text) =>
      server.api('POST', `/api/sessions/${id}/prompts`, { text });
    await send('/mine');
    await until(() => box.server.requests.length > 0);
    const { raw } = box.server.requests[0];
    expect(raw).toContain('RULE-NEW');
    const copy = join(/own files start at ([^\s\\]+)/.exec(raw)[1], 'ref.txt');
    fs.rmSync(copy);
    await send('Again');
    await until(() => fs.existsSync(copy));
  },
);

test('a kill leaves nothing in the temp folder', async () => {
  using box = await sealed(FILES, { script: [{ text: 'x', delayMs: 30_000 }] });
  const child = box.spawn(['-p', 'Go']);
  await until(() => box.server.requests.length > 0);
  expect(box.inClear()).toContain('Config.json');
  child.kill('SIGKILL');
  await until(() => fs.readdirSync(box.TMPDIR).length === 0);
});
