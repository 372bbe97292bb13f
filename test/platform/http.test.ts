import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { canIsolate, withLoopbackOnly } from '../../scripts/bench/loopback.ts';
import { createHttpClient } from '../../src/platform/http.ts';
import { selfSigned } from '../support/certificate.ts';
import { tempDir } from '../support/temp.ts';

const MODULE = join(import.meta.dir, '../../src/platform/http.ts');
const direct = createHttpClient({ env: {} });
const serve = (fetch, tls) =>
  Bun.serve({ hostname: '127.0.0.1', port: 0, fetch, tls });
const echo = (request) => Response.json(Object.fromEntries(request.headers));

/** Runs `code` in a network of its own, where 10.9.0.2 swallows packets. */
async function isolated(code) {
  const setUp =
    'ip addr add 10.8.0.1/32 dev lo && ip route add 10.9.0.0/24 dev lo';
  const program = `import { createHttpClient } from ${JSON.stringify(MODULE)};\n${code}`;
  const child = Bun.spawn(
    withLoopbackOnly([
      'sh',
      '-c',
      `PATH="$PATH:/usr/sbin:/sbin"; ${setUp} && exec "$@"`,
      'sh',
      process.execPath,
      '-e',
      program,
    ]),
  );
  return (await child.stdout.text()).trim();
}

test('loopback is direct, and the rest goes through the proxy', async () => {
  using proxy = serve((request) => new Response(`proxied ${request.url}`));
  using server = serve(() => new Response('direct'));
  const http = createHttpClient({ env: { HTTP_PROXY: proxy.url.href } });
  expect(await (await http.fetch(server.url)).text()).toBe('direct');
  expect(await (await http.fetch('http://model.invalid/v1')).text()).toBe(
    'proxied http://model.invalid/v1',
  );
});

test('a refusal names the address, or the proxy without its password', async () => {
  const server = serve(echo);
  const { host, origin } = server.url;
  await server.stop(true);
  await expect(direct.fetch(origin)).rejects.toThrow(
    `${origin}: connection refused`,
  );
  const http = createHttpClient({
    env: { http_proxy: `http://u:secret@${host}` },
  });
  await expect(http.fetch('http://model.invalid')).rejects.toThrow(
    `the proxy ${host}:`,
  );
});

test('neither a key nor a body follows a redirect to another origin', async () => {
  using other = serve(echo);
  using server = serve((request) => {
    const to = { '/near': '/echo', '/far': other.url.href }[
      new URL(request.url).pathname
    ];
    return to ? Response.redirect(to, 307) : echo(request);
  });
  const headers = { 'x-api-key': 'secret', authorization: 'secret' };
  const get = (path, init) =>
    direct.fetch(new URL(path, server.url), { headers, ...init });
  expect(await (await get('/near')).json()).toMatchObject(headers);
  expect(await (await get('/far')).text()).not.toContain('secret');
  await expect(get('/far', { method: 'POST', body: 'x' })).rejects.toThrow(
    'not followed',
  );
  expect((await get('/far', { redirect: 'manual' })).status).toBe(307);
});

test.skipIf(!Bun.which('openssl'))(
  'trusts caFile (needs openssl)',
  async () => {
    const cwd = tempDir();
    using server = serve(echo, selfSigned(cwd, 'ca', 'IP:127.0.0.1'));
    const [key, cert] = ['ca.key', 'ca.crt'].map((name) => join(cwd, name));
    const get = (caFile) =>
      createHttpClient({ env: {}, caFile }).fetch(server.url);
    expect((await get(cert)).ok).toBe(true);
    await expect(get()).rejects.toThrow('unknown authority');
    await expect(get(key)).rejects.toThrow('PEM certificates');
  },
);

test.skipIf(!canIsolate())(
  'gives up on silence, but not on a slow server (needs unshare and ip)',
  async () => {
    const output = await isolated(`
    const http = createHttpClient({ env: {} });
    const silent = http.fetch('http://10.9.0.2:81').catch((error) => error.message);
    using slow = Bun.serve({ port: 0, async fetch() {
      await silent;
      await Bun.sleep(200);
      return new Response('late');
    } });
    console.log(await (await http.fetch(slow.url)).text(), await silent);`);
    expect(output).toStartWith(
      'late Cannot reach http://10.9.0.2:81: it does not answer',
    );
  },
);

test.skipIf(!canIsolate())(
  'honours NO_PROXY (needs unshare and ip)',
  async () => {
    const output = await isolated(`
    using proxy = Bun.serve({ port: 80, fetch: () => new Response('proxy') });
    using server = Bun.serve({ port: 81, fetch: () => new Response('direct') });
    for (const NO_PROXY of ['*', 'a, 10.8.0.1', '10.8.0.1:81', '10.0.0.0/8', '10.8.0.1:82', '11.0.0.0/8']) {
      const http = createHttpClient({ env: { ALL_PROXY: '127.0.0.1:80', NO_PROXY } });
      console.log(await (await http.fetch('http://10.8.0.1:81')).text());
    }`);
    expect(output.split('\n')).toEqual([
      ...Array(4).fill('direct'),
      'proxy',
      'proxy',
    ]);
  },
);
