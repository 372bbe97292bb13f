import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { serve } from '../support/serve.ts';

const MIB = 2 ** 20;
const FULL = ['--permission-mode', 'full'];

async function resultOf(tool, input, config) {
  using box = machine({ config, script: [call(tool, input), 'ok'] });
  const { code } = await box.prompt('go', FULL);
  expect(code).toBe(0);
  return box.server.requests[1].lastResult;
}

test.each([
  ['TeamCreate', { tasks: Array(101).fill('a') }, /tasks.*100/],
  [
    'CreateTool',
    { name: 'big', source: 'x'.repeat(100_001) },
    /source.*100,?000/,
  ],
])('just past the limit of %s', async (tool, input, words) => {
  expect(await resultOf(tool, input, { contextWindow: 1_000_000 })).toMatch(
    words,
  );
});

test('a page may redirect ten times, and not eleven', async () => {
  using site = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch({ url }) {
      const left = Number(new URL(url).pathname.slice(1));
      return left > 0
        ? Response.redirect(`/${left - 1}`)
        : new Response('arrived');
    },
  });
  expect(await resultOf('WebFetch', { url: `${site.url}10` })).toContain(
    'arrived',
  );
  expect(await resultOf('WebFetch', { url: `${site.url}11` })).toMatch(
    /redirect/i,
  );
});

test('an MCP message past 64 MiB names its server', async () => {
  const flood = `head -c ${64 * MIB + 1} /dev/zero | tr '\\0' x; sleep 60`;
  using box = machine({
    config: { mcpServers: { flood: { command: 'sh', args: ['-c', flood] } } },
    script: [call('mcp__flood__a', {}), 'ok'],
  });
  const { code, stderr } = await box.prompt('go', FULL);
  expect(code).toBe(0);
  expect(stderr).toMatch(/flood.*64 MiB/);
});

test("a hook's flood is cut, and the prompt goes through", async () => {
  const hooks = {
    UserPromptSubmit: [{ hooks: [{ command: `yes | head -c ${2 * MIB}` }] }],
  };
  using box = machine({ config: { hooks }, script: ['ok'] });
  expect((await box.prompt('go')).code).toBe(0);
  expect(box.server.requests[0].messages[0].text.length).toBeWithin(
    9000,
    11_000,
  );
});

test('a secret file past 16 MiB is named, and still has its start hidden', async () => {
  const files = { '.env': 'TOKEN=a-value-to-hide\n'.padEnd(2 ** 24 + 1, '#') };
  const search = call('Bash', { command: 'grep -rh TOKEN .' });
  using box = machine({ files, script: [search, 'ok'] });
  expect((await box.prompt('go', FULL)).stderr).toContain('first 16 MiB');
  expect(box.server.requests[1].lastResult).toContain('hidden');
  expect(box.server.requests[1].raw).not.toContain('a-value-to-hide');
});

test('the server refuses attachments past their limits', async () => {
  using box = machine({ script: [] });
  await using server = await serve(box);
  const { id } = await server.api('POST', '/api/sessions', {});
  const file = (bytes) => ({
    name: 'a.txt',
    mediaType: 'text/plain',
    data: Buffer.alloc(bytes, 'x').toString('base64'),
  });
  const refusal = (attachments) =>
    server
      .api('POST', `/api/sessions/${id}/prompts`, { text: 'go', attachments })
      .then(JSON.stringify, String);
  expect(await refusal(Array(21).fill(file(1)))).toContain('20');
  expect(await refusal([file(MIB + 1)])).toContain('1 MiB');
  expect(await refusal([file(24 * MIB + 1)])).toContain('32 MiB');
  expect(box.server.requests).toEqual([]);
});
