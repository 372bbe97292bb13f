import { expect, test } from 'bun:test';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { driven, service } from '../support/sandbox.ts';
import { tempDir } from '../support/temp.ts';
import { terminal } from '../support/terminal.ts';

const files = {
  'where.sh':
    'case $TMPDIR in *minicode-sandbox*) echo in"side";; *) echo out"side";; esac',
};

/** Starts a program on a machine whose /etc has this policy, in a mount namespace. */
function under(policy) {
  const layer = tempDir({ 'minicode/policy.json': JSON.stringify(policy) });
  const mount = `mount -t overlay overlay -o lowerdir=${layer}:/etc /etc && exec "$@"`;
  return [Bun.which('unshare'), '--mount', 'sh', '-c', mount, 'sh'];
}

test('requireSandbox holds against the mode, rules, hooks, the setting and the model', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ command: 'touch hooked' }] }] };
  await using m = driven({
    wrap: under({ requireSandbox: true }),
    backend: 'off',
    files,
    config: { hooks },
    args: ['--permission-mode', 'full', '--allow', 'Bash'],
  });
  expect(await m.bash('sh where.sh')).toBe('inside');
  expect(await m.bash('sh where.sh', { unsandboxed: true })).toContain(
    'the policy lets no command leave',
  );
  expect(await m.use('CreateTool', { name: 'a', source: '' })).toMatch(
    /denie|no tool/i,
  );
  expect((await m.end()).stderr).toContain('hooks in');
  expect(await m.exists('hooked')).toBe(false);
});

test("requireSandbox holds for the user's own command, and offers no way out", async () => {
  using m = machine({
    files,
    script: [call('Bash', { command: 'sh where.sh 2' })],
  });
  const [program, ...args] = [...under({ requireSandbox: true }), executable()];
  await using ui = terminal(m, args, { program });
  await ui.waitFor('ask');
  ui.type('!sh where.sh\r');
  await ui.waitFor('inside');
  ui.type('go\r');
  await ui.waitFor('No, and tell the model why');
  expect(ui.text()).not.toContain('outside');
});

test('requireSandbox refuses commands where there is none, and a flag that would open the home folder', async () => {
  const wrap = under({ requireSandbox: true });
  await using bare = driven({
    wrap,
    backend: 'bubblewrap',
    env: { PATH: `${tempDir({ bwrap: 'exit 1' })}:/usr/bin` },
    prepare: 'chmod +x $(echo $PATH | cut -d: -f1)/bwrap',
  });
  expect(await bare.bash('ls')).toContain('requires a sandbox');
  await using wide = driven({ wrap, args: ['--allow-write', '~'] });
  expect(await wide.end()).toMatchObject({ code: 2 });
});

test('hosts bind the web tools, their redirects and the sandbox', async () => {
  using other = service();
  using database = service();
  using listed = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch: ({ url }) =>
      url.endsWith('away')
        ? Response.redirect(other.url)
        : new Response('listed'),
  });
  await using m = driven({
    wrap: under({ hosts: [`localhost:${listed.port}`] }),
    config: {
      webSearch: { provider: 'searxng', baseUrl: other.url },
      mcpServers: { a: { url: other.url } },
    },
    args: [
      '--allow',
      'WebFetch',
      '--allow-port',
      `${database.port}`,
      '--allow-port',
      `${listed.port}`,
    ],
  });
  expect(await m.use('WebFetch', { url: listed.url.href })).toContain('listed');
  for (const url of [other.url, `${listed.url}away`])
    expect(await m.use('WebFetch', { url })).toContain(
      'the policy does not allow',
    );
  expect(await m.use('WebSearch', { query: 'a' })).toContain(
    'the policy does not allow',
  );
  expect(await m.bash(`curl -sS ${listed.url}`)).toBe('listed');
  expect(await m.bash(`curl -sSf --noproxy '' ${database.url}`)).toContain(
    'the policy forbids it',
  );
  expect((await m.end()).stderr).toContain('Skipped MCP server "a"');
  expect([other.seen, database.seen]).toEqual([[], []]);
});

test('only the MCP servers that the policy lists are started', async () => {
  const touch = (name) => ({ command: 'touch', args: [name] });
  using m = machine({
    config: {
      mcpServers: { named: touch('a'), spelled: touch('b'), other: touch('c') },
    },
  });
  const [program, ...args] = under({ mcpServers: ['named', 'touch b'] });
  await m.run([...args, executable(), 'mcp', 'list'], { executable: program });
  expect(await Promise.all(['a', 'b', 'c'].map(m.exists))).toEqual([
    true,
    true,
    false,
  ]);
});

test("the stricter of the folder's and the machine's policy wins", async () => {
  const stick = greenCopy({ 'policy.json': '{"modes": ["ask", "full"]}' });
  using m = machine({ script: () => 'ok' });
  const [program, ...args] = under({ modes: ['ask', 'auto'] });
  const run = (mode) =>
    m.run([...args, executable(stick), '-p', 'go', '--permission-mode', mode], {
      executable: program,
    });
  const done = await Promise.all(['ask', 'auto', 'full'].map(run));
  expect(done.map(({ code }) => code)).toEqual([0, 2, 2]);
});
