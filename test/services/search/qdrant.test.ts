import { afterAll, beforeAll, describe, expect, test } from 'bun:test';
import { createHttpClient } from '../../../src/platform/http.ts';
import { loadConfig } from '../../../src/services/config/index.ts';
import { sealKey } from '../../../src/services/config/seal.ts';
import { openQdrant } from '../../../src/services/search/qdrant.ts';
import { machine } from '../../support/minicode.ts';
import { hasQdrant, startQdrant } from '../../support/qdrant.ts';
import { tempDir } from '../../support/temp.ts';

const network = createHttpClient({ env: {} });
const chunk = (text, more) => ({ text, meta: {}, ...more });
const found = async (index, text, more) =>
  (await index.search({ text, limit: 5, ...more })).map((hit) => hit.text);

async function open(qdrant, { http = network, embedder, onNotice } = {}) {
  const env = { MINICODE_HOME: tempDir(), HOME: tempDir() };
  const config = await loadConfig({ qdrant }, { env, cwd: tempDir() });
  config.keyring.passphrase = 'long enough';
  return openQdrant(config, http, embedder, onNotice);
}

/** One axis for each pattern. */
function embedderOf(model, ...axes) {
  const seen = [];
  const vector = (text) =>
    Float32Array.from(axes, (axis) => (axis.test(text) ? 1 : 0.01));
  const embed = async (texts) => {
    seen.push(...texts);
    return texts.map(vector);
  };
  return { model, embed, seen };
}

const serve = (fetch) => Bun.serve({ hostname: '127.0.0.1', port: 0, fetch });

test('the address is used as written, through the configured proxy', async () => {
  const sent = [];
  using proxy = serve(({ url, headers }) => {
    sent.push([url, headers.get('api-key')]);
    return new Response('no', { status: 403 });
  });
  const http = createHttpClient({ env: { HTTP_PROXY: proxy.url.href } });
  const settings = { url: 'http://qdrant.invalid/team/', apiKey: 'secret' };
  const index = await open(settings, { http });
  await expect(index.sources()).rejects.toThrow('Check "qdrant.apiKey"');
  expect(sent).toEqual([
    ['http://qdrant.invalid/team/collections/minicode/exists', 'secret'],
  ]);
});

test('a sealed part of the address is opened', async () => {
  using server = serve(({ url }) => new Response(url, { status: 500 }));
  const sealed = sealKey('team', 'long enough');
  const index = await open({ url: `${server.url}${sealed}/` });
  await expect(index.sources()).rejects.toThrow('/team/collections');
});

test.each([
  [307, { location: '/elsewhere' }, 'answered 307'],
  [429, { 'retry-after': '1' }, 'answered 429'],
  [500, {}, 'answered 500. "broken"'],
  [200, {}, 'does not answer as Qdrant does'],
])(
  'status %d is reported, after one request',
  async (status, headers, message) => {
    let requests = 0;
    using server = serve(() => {
      requests++;
      return new Response('broken', { status, headers });
    });
    const index = await open({ url: server.url.href });
    await expect(index.sources()).rejects.toThrow(message);
    expect(requests).toBe(1);
  },
);

describe.skipIf(!hasQdrant)('Qdrant (needs python3, and pip once)', () => {
  let server = { url: '', stop() {} };
  beforeAll(async () => {
    server = await startQdrant();
  });
  afterAll(() => server.stop());
  const fresh = () => ({ url: server.url, collection: crypto.randomUUID() });

  test('finds stems, Chinese and context; replaces and removes', async () => {
    const index = await open(fresh());
    expect(await found(index, 'pump')).toEqual([]);
    await index.remove('a');
    await index.put('a', '1', [
      chunk('Priming the pumps', { meta: { page: 3 } }),
      chunk('更换液压油滤芯'),
      chunk('Turn it left', { context: 'Valves' }),
    ]);
    expect(await index.search({ text: 'pump', limit: 5 })).toMatchObject([
      { source: 'a', text: 'Priming the pumps', meta: { page: 3 } },
    ]);
    expect(await found(index, '滤芯')).toEqual(['更换液压油滤芯']);
    expect(await found(index, 'valve')).toEqual(['Turn it left']);
    expect(await found(index, '"*')).toEqual([]);
    await index.put('a', '2', [chunk('A new pump')]);
    expect(await found(index, 'pump valve')).toEqual(['A new pump']);
    expect([...(await index.sources())]).toEqual([
      ['a', { version: '2', chunks: 1 }],
    ]);
    await index.remove('a');
    expect(await found(index, 'pump')).toEqual([]);
    expect((await index.sources()).size).toBe(0);
  });

  test('a replacement that breaks off changes nothing', async () => {
    const settings = fresh();
    const index = await open(settings);
    await index.put('a', '1', [chunk('old pump')]);
    using cutting = serve(async (request) => {
      const { method, headers } = request;
      const body = (await request.text()) || undefined;
      const target = request.url.replace(cutting.url.origin, server.url);
      return body?.includes('"kind":"source"')
        ? new Response('cut', { status: 502 })
        : fetch(target, { method, headers, body });
    });
    const broken = await open({ ...settings, url: cutting.url.href });
    await expect(broken.put('a', '2', [chunk('new pump')])).rejects.toThrow(
      'cut',
    );
    expect(await found(index, 'pump')).toEqual(['old pump']);
    expect((await index.sources()).get('a').version).toBe('1');
  });

  test('embeds each chunk once, and keeps models apart', async () => {
    const settings = fresh();
    const embedder = embedderOf('one', /cat|feline/, /dog/);
    const index = await open(settings, { embedder });
    await index.put('a', '1', [chunk('dog'), chunk('cat')]);
    await index.embedMissing();
    await index.embedMissing();
    expect(embedder.seen.filter((text) => text === 'cat')).toHaveLength(1);
    expect(await found(index, 'feline')).toEqual(['cat', 'dog']);
    expect(await found(index, 'pet', { passage: 'dog' })).toEqual([
      'dog',
      'cat',
    ]);
    const other = await open(settings, {
      embedder: embedderOf('two', /dog/, /cat|feline/),
    });
    expect(await found(other, 'feline')).toEqual([]);
    await other.embedMissing();
    expect(await found(other, 'feline')).toEqual(['cat', 'dog']);
  });

  test('keywords answer, with a notice, while the embedder is down', async () => {
    const notices = [];
    const index = await open(fresh(), {
      embedder: {
        model: 'one',
        embed: () => Promise.reject(new Error('Down.')),
      },
      onNotice: (text) => notices.push(text),
    });
    await index.put('a', '1', [chunk('pump')]);
    expect(await found(index, 'pump')).toEqual(['pump']);
    expect(notices).toEqual(['Searching by keywords alone. Down.']);
  });

  test('what one machine adds, another finds', async () => {
    const config = { qdrant: fresh() };
    const files = { 'pump.md': '# Priming\n\nOpen the bleed valve.\n' };
    using first = machine({ config, files });
    using second = machine({ config });
    expect(await first.run(['kb', 'add', 'pump.md'])).toMatchObject({
      code: 0,
    });
    const { stdout } = await second.run(['kb', 'search', 'valves', '--json']);
    expect(JSON.parse(stdout)).toMatchObject([
      { file: expect.stringContaining('pump.md'), heading: 'Priming' },
    ]);
  });
});
