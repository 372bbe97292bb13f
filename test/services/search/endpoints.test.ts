import { expect, test } from 'bun:test';
import { createHttpClient } from '../../../src/platform/http.ts';
import { Config, loadConfig } from '../../../src/services/config/index.ts';
import { Policy } from '../../../src/services/config/policy.ts';
import {
  embedderFor,
  rerankerFor,
  serviceKey,
} from '../../../src/services/search/index.ts';
import { tempDir } from '../../support/temp.ts';

const http = createHttpClient({ env: {} });
const configOf = (settings, { env = {}, kind = 'user', policy } = {}) =>
  new Config({}, {}, env, [{ kind, settings }], policy);

/** Takes 4 texts of 200 characters, and answers out of order. */
function smallServer() {
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      const { input, documents, model } = await request.json();
      const texts = input ?? documents;
      if (model !== 'm')
        return new Response(
          `no model for ${request.headers.get('authorization')}`,
          { status: 404 },
        );
      if (texts.length > 4) return new Response('', { status: 413 });
      if (texts.some((text) => text.length > 200))
        return new Response('input is too large to process', { status: 500 });
      const all = texts
        .map((text, index) => {
          const share = (text.split('x').length - 1) / text.length;
          return { index, embedding: [share, 1], relevance_score: share };
        })
        .reverse();
      return Response.json(
        request.url.endsWith('/v1/rerank') ? { results: all } : { data: all },
      );
    },
  });
  return {
    setting: { baseUrl: `${server.url}v1/`, model: 'm' },
    [Symbol.dispose]: () => server.stop(true),
  };
}

test('long texts and large batches are embedded whole and in order', async () => {
  using server = smallServer();
  const long = 'x'.repeat(500) + 'y'.repeat(500);
  const embedder = embedderFor(configOf({ embedding: server.setting }), http);
  const vectors = await embedder.embed(['x', 'y', long, '', 'xy', 'x', 'y']);
  expect(vectors.map(([share]) => Math.round(share * 10))).toEqual([
    10, 0, 5, 0, 5, 10, 0,
  ]);
});

test('the reranker orders hits, however many and long', async () => {
  using server = smallServer();
  const texts = ['y', 'xyy', 'xy', 'x'.repeat(900), 'xxy', 'xyyy'];
  const hits = texts.map((text, at) => ({
    source: `${at}`,
    text,
    meta: {},
    score: 0,
  }));
  const ranked = await rerankerFor(configOf({ rerank: server.setting }), http)(
    'q',
    hits,
  );
  expect(ranked.map(({ source }) => source).join('')).toBe('342150');
  expect(ranked[0].text).toHaveLength(900);
});

test('a refusal is told without the key', async () => {
  using server = smallServer();
  const embedding = { ...server.setting, model: 'wrong', apiKey: 'sk-secret' };
  await expect(
    embedderFor(configOf({ embedding }), http).embed(['a']),
  ).rejects.toThrow('404: no model for Bearer [key]');
});

test("the chat model's key stays on its origin", () => {
  const keyAt = (baseUrl) =>
    serviceKey(
      configOf({
        baseUrl: 'https://a.test/v1',
        apiKey: 'chat',
        embedding: { baseUrl, model: 'm' },
      }),
      'embedding',
    );
  expect(keyAt('https://a.test/other')).toBe('chat');
  expect(keyAt('https://a.test:8443/v1')).toBeUndefined();
  expect(keyAt('http://a.test/v1')).toBeUndefined();
});

test.each(['embedding', 'rerank', 'qdrant'])(
  'the key and address of %s are guarded',
  async (service) => {
    const address =
      service === 'qdrant'
        ? { url: 'https://b.test' }
        : { baseUrl: 'https://b.test', model: 'm' };
    const settings = { [service]: { ...address, apiKeyEnv: 'MINE' } };
    const env = { MINE: 'a-long-secret-key' };
    const config = configOf(settings, { env });
    expect(serviceKey(config, service)).toBe(env.MINE);
    expect(config.secrets()).toContain(env.MINE);
    expect(config.commandEnv()).toEqual({});
    expect(
      serviceKey(configOf(settings, { env, kind: 'project' }), service),
    ).toBeUndefined();
    const policy = new Policy({ endpoints: ['https://a.test'] });
    expect(() => serviceKey(configOf(settings, { policy }), service)).toThrow(
      'does not allow',
    );

    const cwd = tempDir({ '.minicode/config.json': JSON.stringify(settings) });
    const untrusted = await loadConfig(
      {},
      { cwd, env: { MINICODE_HOME: tempDir() } },
    );
    expect(untrusted.get((all) => all[service])).toBeUndefined();
  },
);
