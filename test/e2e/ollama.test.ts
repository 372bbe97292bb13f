import { afterAll, beforeAll, describe, expect, test } from 'bun:test';
import { freePort } from '../../src/platform/free-port.ts';
import { executable, greenCopy, machine, until } from '../support/minicode.ts';
import { tempDir } from '../support/temp.ts';
import { realServer, tinyModel } from '../support/tiny-model.ts';

const OLLAMA = realServer('ollama', 'MINICODE_OLLAMA');
/** One thread, because on a busy machine several spin while they wait for each other. */
const MODELFILE = `FROM tiny.gguf
TEMPLATE """{{ range .Messages }}[{{ .Role }}]{{ .Content }}
{{ end }}[assistant]"""
PARAMETER temperature 0
PARAMETER repeat_penalty 1
PARAMETER num_thread 1
`;

describe.skipIf(!OLLAMA)('a real Ollama', () => {
  const origin = `http://127.0.0.1:${freePort()}`;
  let server: Bun.Subprocess;

  beforeAll(async () => {
    const cwd = tempDir({ 'tiny.gguf': tinyModel(), Modelfile: MODELFILE });
    const env = { HOME: cwd, OLLAMA_HOST: origin, OLLAMA_NO_CLOUD: '1' };
    server = Bun.spawn([OLLAMA, 'serve'], {
      env,
      stdio: ['ignore', 'ignore', 'ignore'],
    });
    await until(() => fetch(origin).catch(() => false));
    await Bun.$`${OLLAMA} create tiny -f Modelfile`.cwd(cwd).env(env).quiet();
  });
  afterAll(async () => {
    server.kill();
    await server.exited;
  });

  const loadedWindow = async () =>
    (await (await fetch(`${origin}/api/ps`)).json()).models[0]?.context_length;

  /** A machine whose requests pass through a recorder, with no model loaded. */
  async function user({ config, only = '/' } = {}) {
    const body = JSON.stringify({ model: 'tiny', keep_alive: 0 });
    await fetch(`${origin}/api/chat`, { method: 'POST', body });
    await until(async () => !(await loadedWindow()));
    const paths = [];
    const proxy = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      idleTimeout: 0,
      async fetch(request) {
        const { pathname } = new URL(request.url);
        paths.push(pathname);
        if (!pathname.startsWith(only))
          return new Response('', { status: 404 });
        const { method } = request;
        const body = method === 'POST' ? await request.text() : undefined;
        return fetch(origin + pathname, { method, body });
      },
    });
    const baseUrl = `${proxy.url}v1`;
    const box = machine({ config: { baseUrl, model: 'tiny', ...config } });
    return { ...box, baseUrl, paths, [Symbol.dispose]: () => proxy.stop(true) };
  }

  test("a /v1 address gets the whole prompt read, with the model's own sampling", async () => {
    using box = await user({ config: { smallModel: false } });
    const first = await box.prompt('Hi');
    expect(first.json.result).toBe('oka');
    expect(first.json.usage.input_tokens).toBeGreaterThan(4096);
    expect(await loadedWindow()).toBe(16_384);
    for (let n = 0; n < 3; n++)
      expect((await box.prompt('Hi')).json.result).toBe('oka');
    expect(box.paths).not.toContain('/v1/chat/completions');
  });

  test('the window grows with the job, and then stays', async () => {
    using box = await user();
    // Each byte is a token, so this is far more than minicode estimates.
    const { json } = await box.prompt('x'.repeat(17_000));
    expect(json.result).toBe('oka');
    expect(json.usage.input_tokens).toBeGreaterThan(17_000);
    await box.prompt('Hi');
    expect(await loadedWindow()).toBe(32_768);
  });

  test('a window that was set is used, and an effort that cannot be is named', async () => {
    using box = await user({
      config: { contextWindow: 6144, reasoningEffort: 'high' },
    });
    const { json, stderr } = await box.prompt('Hi');
    expect(json.result).toBe('oka');
    expect(stderr).toContain('does not take "think"');
    expect(await loadedWindow()).toBe(6144);
  });

  test('/v1 is used where a gateway serves nothing else', async () => {
    using box = await user({ only: '/v1/' });
    expect((await box.prompt('Hi')).json.result).toStartWith('ok');
    expect(box.paths).toContain('/v1/chat/completions');
  });

  test('nothing goes outside the endpoints of a policy', async () => {
    using box = await user({
      config: { provider: 'ollama', smallModel: false },
    });
    const folder = greenCopy({
      'policy.json': JSON.stringify({ endpoints: [box.baseUrl] }),
    });
    await box.prompt('Hi', ['--tools', 'Read'], {
      executable: executable(folder),
    });
    expect(new Set(box.paths)).toEqual(
      new Set(['/v1/models', '/v1/chat/completions']),
    );
  });
});
