import { expect, test } from 'bun:test';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { ROOT } from '../../../scripts/root.ts';
import { Deframer, frame } from '../../../src/services/mcp/framing.ts';
import { McpClient } from '../../../src/services/mcp/index.ts';
import { odd, official } from '../../support/mcp.ts';
import { finished, until } from '../../support/minicode.ts';
import { tempDir } from '../../support/temp.ts';

async function said(config, tool, args) {
  const client = await McpClient.connect('test', config);
  try {
    expect((await client.listTools()).map(({ name }) => name)).toContain(tool);
    return (await client.callTool(tool, args)).content[0].text;
  } finally {
    await client.close();
  }
}

test.each([
  ['streamableHttp', '/mcp', undefined],
  ['sse', '/sse', 'sse'],
  ['sse', '/sse', undefined],
])(
  'server-everything over %s at %s, type %p',
  async (transport, path, type) => {
    const free = Bun.serve({
      port: 0,
      hostname: '127.0.0.1',
      fetch: () => new Response(),
    });
    const { port } = free;
    await free.stop(true);
    const { command, args } = official('everything', transport);
    await using server = Bun.spawn([command, ...args], {
      env: { PORT: `${port}` },
      stdout: 'ignore',
      stderr: 'ignore',
    });
    const base = `http://127.0.0.1:${port}`;
    await until(
      () => server.exitCode !== null || fetch(base).catch(() => false),
    );
    expect(
      await said({ type, url: base + path }, 'echo', { message: '你好' }),
    ).toBe('Echo: 你好');
  },
);

test('server-filesystem', async () => {
  const folder = tempDir({ 'a.txt': 'hello' });
  expect(
    await said(official('filesystem', folder), 'read_text_file', {
      path: join(folder, 'a.txt'),
    }),
  ).toBe('hello');
});

const python = Bun.which('python3');
const packages = join(ROOT, '.cache/mcp-server-time');
const hasTime =
  python &&
  (existsSync(join(packages, 'mcp_server_time')) ||
    Bun.spawnSync([
      python,
      '-m',
      'pip',
      'install',
      '-q',
      '--target',
      packages,
      'mcp-server-time',
    ]).success);

test.skipIf(!hasTime)(
  'mcp-server-time (needs python3, and pip once)',
  async () => {
    const config = {
      command: python,
      args: ['-m', 'mcp_server_time', '--local-timezone', 'UTC'],
      env: { PYTHONPATH: packages },
    };
    const args = {
      source_timezone: 'UTC',
      time: '01:00',
      target_timezone: 'Asia/Shanghai',
    };
    expect(await said(config, 'convert_time', args)).toContain(
      'T09:00:00+08:00',
    );
  },
);

test.each(['content-length', undefined])(
  'header framing, with protocol %p',
  async (protocol) => {
    expect(await said({ ...odd('framed'), protocol }, 'a.b')).toBe(
      'ran a.b 好',
    );
  },
);

test('a silent server times out, and the error names the framing setting', async () => {
  const connecting = McpClient.connect(
    's',
    { ...odd('silent'), timeout: 200 },
    { cwd: tempDir() },
  );
  await expect(connecting).rejects.toThrow(
    /200 ms[\s\S]*"protocol": "content-length"/,
  );
});

test('messages survive any framing and any split', () => {
  const messages = fc.array(
    fc.tuple(fc.json(), fc.constantFrom('newline', 'content-length')),
  );
  fc.assert(
    fc.property(messages, fc.integer({ min: 1, max: 40 }), (sent, size) => {
      const bytes = Buffer.from(
        sent.map(([json, framing]) => frame(json, framing)).join(''),
      );
      const deframer = new Deframer();
      const got = [];
      for (let at = 0; at < bytes.length; at += size)
        got.push(...deframer.push(bytes.subarray(at, at + size)));
      expect(got).toEqual(sent.map(([json]) => json));
    }),
    { seed: 1 },
  );
});

test('conformance: every scenario that revisions 2025-11-25 and 2026-07-28 require', async () => {
  const argv = [process.execPath, join(ROOT, 'scripts/conformance/main.ts')];
  const { stdout, stderr, code } = await finished(
    Bun.spawn(argv, { stderr: 'pipe' }),
  );
  expect(stdout + stderr).toContain('✓ sse-retry');
  expect(stdout + stderr).toContain('✓ http-custom-headers');
  expect(code).toBe(0);
}, 240_000);

test('a program is found in the home folder and in the active venv, but not in a clone', async () => {
  const { command, args } = odd();
  const cwd = tempDir();
  mkdirSync(join(cwd, 'env/bin'), { recursive: true });
  symlinkSync(command, join(cwd, 'env/bin/uvx'));
  const connect = async (env) => {
    const client = await McpClient.connect(
      's',
      { command: 'uvx', args },
      { cwd, env: { PATH: join(cwd, 'env/bin'), ...env } },
    );
    const { revision } = client;
    await client.close();
    return revision;
  };
  expect(await connect({ HOME: cwd })).toBe('2025-03-26');
  expect(await connect({ VIRTUAL_ENV: join(cwd, 'env') })).toBe('2025-03-26');
  await expect(connect({})).rejects.toThrow('not found');
});

test('an older server that fails at the newer opening is still reached', async () => {
  await using server = Bun.serve({
    port: 0,
    hostname: '127.0.0.1',
    async fetch(request) {
      const { id, method } = await request.json().catch(() => ({}));
      if (method?.startsWith('notifications/'))
        return new Response(null, { status: 202 });
      if (method !== 'initialize') return new Response('', { status: 500 });
      const result = {
        protocolVersion: '2025-06-18',
        capabilities: {},
        serverInfo: { name: 'old', version: '1' },
      };
      return Response.json({ jsonrpc: '2.0', id, result });
    },
  });
  const client = await McpClient.connect('s', { url: server.url.href });
  expect(client.revision).toBe('2025-06-18');
  await client.close();
});
