import { expect, test } from 'bun:test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { liveGroups } from '../../src/platform/process-tree.ts';
import { odd, official } from '../support/mcp.ts';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { oauthServer } from '../support/oauth.ts';

const file = (mcpServers) => JSON.stringify({ mcpServers });
const listed = async (box, options) =>
  JSON.parse((await box.run(['mcp', 'list', '--json'], options)).stdout);

test("a project's servers need trust, and cannot name minicode's keys", async () => {
  const env = {
    A: '$WORD',
    B: `\${NONE:-two}`,
    C: `\${MINICODE_API_KEY:-withheld}`,
  };
  using box = machine({
    files: {
      '.mcp.json': `\uFEFF// ours\r\n${file({ s: { ...official('everything', 'stdio'), env } })}`,
    },
    env: { WORD: 'one', MINICODE_API_KEY: 'sk-very-secret-key' },
    script: [call('mcp__s__get-env', {}), { text: 'done' }],
  });
  await box.run([
    'mcp',
    'add',
    '--project',
    'mine',
    '--',
    'no-such-program',
    '--flag',
  ]);
  expect(await listed(box)).toEqual([]);
  await box.run(['trust']);
  await box.run(['mcp', 'remove', 'mine']);
  expect(await box.read('.mcp.json')).toContain('// ours');
  expect(await listed(box)).toMatchObject([{ name: 's', status: 'connected' }]);
  const { stdout } = await box.run([
    '--allow',
    'mcp__s',
    '--output-format',
    'stream-json',
    '-p',
    'go',
  ]);
  for (const pair of ['A\\": \\"one', 'B\\": \\"two', 'C\\": \\"withheld'])
    expect(stdout).toContain(pair);
});

test('adding to a project with nothing else to trust takes effect', async () => {
  using box = machine();
  const { command, args } = odd();
  await box.run([
    'mcp',
    'add',
    's',
    '--project',
    '--env',
    'A=b=c',
    '--',
    command,
    ...args,
  ]);
  expect(JSON.parse(await box.read('.mcp.json')).mcpServers.s).toEqual({
    command,
    args,
    env: { A: 'b=c' },
  });
  expect(await listed(box)).toMatchObject([{ status: 'connected' }]);
  expect((await box.run(['mcp', 'add', 's', '--project', 'other'])).code).toBe(
    2,
  );
});

test.skipIf(process.platform === 'win32')(
  'a silent server behind a shell is named, and its tree ends',
  async () => {
    const { command, args } = odd('silent');
    const mute = {
      command: 'sh',
      args: ['-c', 'echo $$ > shell.pid; "$@"; true', 'sh', command, ...args],
    };
    using box = machine({
      config: { mcpServers: { mute } },
      script: [{ text: 'done' }],
    });
    const { stdout, stderr } = await box.run(['-p', 'go']);
    expect(stdout).toBe('done\n');
    expect(stderr).toContain('"mute" has not answered');
    expect(liveGroups([Number(await box.read('shell.pid'))])).toEqual([]);
  },
);

test('a token is sealed in a green folder, and goes only to its origin', async () => {
  const seen = [];
  const refuse = (request) => {
    seen.push(request.headers.get('authorization'));
    return new Response('no', { status: 401 });
  };
  using first = Bun.serve({ port: 0, hostname: '127.0.0.1', fetch: refuse });
  using second = Bun.serve({ port: 0, hostname: '127.0.0.1', fetch: refuse });
  using box = machine({
    env: {
      MINICODE_HOME: undefined,
      MINICODE_PASSPHRASE: 'long enough',
      AT: first.url.href,
    },
  });
  const folder = greenCopy();
  const options = { executable: executable(folder) };
  await box.run(['mcp', 'add', 'r', '--url', '$AT'], options);
  await box.run(['mcp', 'login', 'r', '--token', 'token-of-the-user'], options);
  const data = join(folder, 'data');
  const stored = [...new Bun.Glob('**').scanSync({ cwd: data, dot: true })];
  expect(stored).not.toBeEmpty();
  for (const name of stored)
    expect(readFileSync(join(data, name), 'utf8')).not.toContain(
      'token-of-the-user',
    );
  await listed(box, options);
  await listed(box, { ...options, env: { AT: second.url.href } });
  await box.run(['mcp', 'logout', 'r'], options);
  expect((await listed(box, options))[0].problem).toContain(
    'minicode mcp login r',
  );
  expect(seen).toEqual(['Bearer token-of-the-user', null, null]);
});

test('an OAuth login is stored, and renewed when it lapses', async () => {
  let valid = 'first-access-token';
  using remote = oauthServer(() => valid);
  using box = machine({
    config: { mcpServers: { r: { url: `${remote.url}mcp` } } },
  });
  const login = box.spawn(['mcp', 'login', 'r']);
  const { value } = await login.stdout.getReader().read();
  const page = await fetch(/http\S+/.exec(Buffer.from(value).toString())[0]);
  expect(await page.text()).toContain('close this page');
  expect(await login.exited).toBe(0);
  valid = 'second-access-token';
  expect(await listed(box)).toMatchObject([{ status: 'connected' }]);
  expect(readFileSync(join(box.data, 'keys.json'), 'utf8')).toContain(valid);
});
