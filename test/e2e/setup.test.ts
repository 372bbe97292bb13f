import { expect, setDefaultTimeout, test } from 'bun:test';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import {
  canIsolate,
  isIsolated,
  withLoopbackOnly,
} from '../../scripts/bench/loopback.ts';
import { selfSigned } from '../support/certificate.ts';
import { call, finished, greenFolder, machine } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { terminal } from '../support/terminal.ts';

setDefaultTimeout(120_000);

// The wizard looks at the usual ports, so this file runs itself again in a
// network of its own.
const isolated = isIsolated();
const inside = isolated ? test : () => {};
const DOWN = '\x1b[B';
const ping = () => call('ping', { word: 'hello' });
const models = {
  data: [{ id: 'nomic-embed-text' }, { id: 'qwen' }, { id: 'yi' }],
};
const savedIn = (box) => readFileSync(join(box.data, 'config.json'), 'utf8');

async function answer(screen, ...steps) {
  for (const [question, keys] of steps) {
    await screen.waitFor(question);
    screen.type(keys);
  }
}

if (!isolated) {
  test.skipIf(!canIsolate())('the wizard (needs unshare and ip)', async () => {
    const child = Bun.spawn(
      withLoopbackOnly([process.execPath, 'test', import.meta.path]),
      {
        env: {
          ...process.env,
          MINICODE_TEST_FOLDER: greenFolder(),
        },
        stderr: 'pipe',
      },
    );
    const { stderr, code } = await finished(child);
    expect(stderr).toContain(' 0 fail');
    expect(code).toBe(0);
  });
}

inside(
  'Enter alone takes a local server, and a small window is explained',
  async () => {
    using server = startModelServer(ping, {
      routes: {
        '/v1/models': models,
        '/api/ps': { models: [{ name: 'qwen', context_length: 4096 }] },
      },
    });
    using _ollama = Bun.serve({
      hostname: '127.0.0.1',
      port: 11434,
      fetch: async (request) =>
        fetch(server.origin + new URL(request.url).pathname, {
          method: request.method,
          headers: request.headers,
          body: (await request.text()) || undefined,
        }),
    });
    using box = machine({
      config: { sandbox: 'off' },
      env: { OPENAI_API_KEY: 'sk-SECRET-123456' },
    });
    await using screen = terminal(box, ['setup']);
    await answer(
      screen,
      ['Ollama at', '\r'],
      ['Which model?', '\r'],
      [/OLLAMA_CONTEXT_LENGTH.*What now/s, '\r'],
      ['Allow them', '\r'],
    );
    expect(await screen.child.exited).toBe(0);
    expect(parse(savedIn(box))).toEqual({
      sandbox: 'off',
      provider: 'ollama',
      providers: {
        ollama: {
          preset: 'ollama',
          baseUrl: 'http://127.0.0.1:11434/v1',
          model: 'qwen',
        },
      },
    });
    expect(statSync(join(box.data, 'config.json')).mode & 0o777).toBe(0o600);
    expect(
      JSON.stringify([server.requests, server.otherRequests]),
    ).not.toContain('SECRET');
  },
);

inside(
  'cures /v1, the key and tool calls, and keeps the old file',
  async () => {
    using server = startModelServer(
      ({ body }) =>
        body.tools
          ? 'No.'
          : '<tool_call>{"name":"ping","arguments":{"word":"hello"}}</tool_call>',
      {
        routes: {
          '/v1/models': ({ headers }) =>
            headers.authorization === 'Bearer right'
              ? models
              : new Response('', { status: 401 }),
        },
      },
    );
    using box = machine();
    writeFileSync(
      join(box.data, 'config.json'),
      '{\n  // mine\n  "Base_URL": "http://127.0.0.1:9/v1", // old\n  "model": "m",\n  "apiKey": "OLDKEY",\n  "sandbox": "off"\n}',
    );
    await using screen = terminal(box, ['setup']);
    await answer(
      screen,
      ['Which server?', `${DOWN}${DOWN}\r`],
      ['Address, such', `${new URL(server.url).host}\r`],
      ['Enter a key', '\r'],
      ['API key for', 'right\r'],
      ['Which model?', '\r'],
      ['Allow them', `${DOWN}\r`],
    );
    expect(await screen.child.exited).toBe(0);
    expect(savedIn(box)).toMatch(/\/\/ mine.*\/\/ old/s);
    const { provider, providers, permissions } = parse(savedIn(box));
    expect(providers[provider]).toEqual({
      baseUrl: server.url,
      apiKey: 'right',
      model: 'qwen',
      toolCalls: 'text',
    });
    expect(providers.previous.apiKey).toBe('OLDKEY');
    expect(permissions.allow).toContain('Bash(npm test *)');
    expect(JSON.stringify(server.otherRequests)).not.toContain('OLDKEY');
    expect((await box.run(['doctor'])).stdout).toMatch(/ok +tool calls +text/);
  },
);

inside('asks only for a missing key', async () => {
  using server = startModelServer(ping);
  using box = machine({
    config: { baseUrl: server.url, model: 'm', apiKey: '', sandbox: 'off' },
  });
  await using screen = terminal(box, ['setup']);
  await answer(screen, ['API key for', 'personal\r'], ['Allow them', '\r']);
  expect(await screen.child.exited).toBe(0);
  expect(parse(savedIn(box)).apiKey).toBe('personal');
  expect(screen.raw()).not.toContain('personal');
});

inside('speaks Chinese, and Ctrl+C saves nothing', async () => {
  using box = machine();
  await using screen = terminal(box, ['setup'], {
    env: { LANG: 'zh_CN.UTF-8' },
  });
  await answer(screen, ['使用哪个服务', '\x03']);
  expect(await screen.child.exited).toBe(130);
  expect(readdirSync(box.data)).toEqual([]);
});

inside('needs a terminal', async () => {
  using box = machine();
  const { stderr, code } = await box.run(['setup']);
  expect(stderr).toContain('needs a terminal');
  expect(code).toBe(2);
});

inside(
  'from an empty data folder to an approved edit, and back to the wizard',
  async () => {
    const edit = call('Edit', {
      file_path: 'a.txt',
      old_string: 'old',
      new_string: 'new',
    });
    using server = startModelServer(
      ({ tools, lastResult }) =>
        tools.includes('ping') ? ping() : lastResult ? 'All changed.' : edit,
      {
        port: 8080,
        routes: {
          '/v1/models': { data: [{ id: 'qwen' }] },
          '/props': { default_generation_settings: { n_ctx: 32_768 } },
        },
      },
    );
    using box = machine({ files: { 'a.txt': 'old\n' } });
    await using screen = terminal(box);
    await answer(screen, ['llama.cpp', '\r'], ['? keys', 'change it\r']);
    await screen.waitForDialog('Yes, once');
    await answer(
      screen,
      ['Yes, once', '\r'],
      ['All changed.', '/model config\r'],
    );
    expect(await box.read('a.txt')).toBe('new\n');

    await answer(
      screen,
      [/All changed\.[\s\S]*llama\.cpp/, '\r'],
      [/\? keys[\s\S]*\? keys/, 'and now?\r'],
    );
    await screen.waitFor(/and now\?[\s\S]*All changed\./);
    expect(server.requests.at(-1).messages[0].text).toContain('change it');
  },
);

(isolated && Bun.which('openssl') ? test : () => {})(
  'a provider in variables is reached over HTTPS, once the proxy lets it through',
  async () => {
    using box = machine();
    using server = startModelServer(ping, {
      routes: { '/v1/models': { data: [{ id: 'qwen' }] } },
    });
    using secure = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      tls: selfSigned(box.cwd, 'ca', 'DNS:llm.test'),
      fetch: async (request) =>
        fetch(server.origin + new URL(request.url).pathname, {
          method: request.method,
          headers: request.headers,
          body: (await request.text()) || undefined,
        }),
    });
    const heads = [];
    const proxy = createServer((client) =>
      client
        .on('error', () => {})
        .once('data', (head) => {
          if (heads.push(String(head)) === 1)
            return client.end('HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n');
          client.write('HTTP/1.1 200 OK\r\n\r\n');
          const far = connect(secure.port, '127.0.0.1').on('error', () => {});
          client.pipe(far).pipe(client);
        }),
    ).unref();
    await new Promise((done) => proxy.listen(0, '127.0.0.1', done));
    writeFileSync(join(box.data, 'config.json'), '{"sandbox": "off"}');
    await using screen = terminal(box, ['setup'], {
      env: {
        LANG: 'zh_CN.UTF-8',
        OPENAI_BASE_URL: 'https://llm.test/v1',
        OPENAI_API_KEY: 'sk-SECRET-123456',
        HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
      },
    });
    await answer(
      screen,
      ['密钥来自 OPENAI_API_KEY', '\r'],
      [/拒绝连接 llm\.test.*● 重试/s, '\r'],
      ['● 指定 CA 文件', '\r'],
      ['CA 文件路径', 'ca.crt\r'],
      ['允许它们不经询问', '\r'],
    );
    expect(await screen.child.exited).toBe(0);
    proxy.close();
    expect(heads[0]).toStartWith('CONNECT llm.test:443 ');
    expect(heads.join() + savedIn(box)).not.toContain('SECRET');
    expect(server.requests[0].headers.authorization).toContain('SECRET');
  },
);
