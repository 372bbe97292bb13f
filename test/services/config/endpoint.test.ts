import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { withoutSecrets } from '../../../src/services/config/credentials.ts';
import { resolveEndpoint } from '../../../src/services/config/endpoint.ts';

const [A, B] = ['https://a.test/v1', 'https://b.test/v1'];
const toLayers = (byKind) =>
  Object.entries(byKind).map(([kind, settings]) => ({ kind, settings }));
const resolve = (byKind, env = {}) => resolveEndpoint(toLayers(byKind), env);

test('an address and a model are a whole configuration', () => {
  expect(resolve({ environment: { baseUrl: A, model: 'm' } })).toEqual({
    baseUrl: A,
    model: 'm',
    api: 'chat',
    stream: true,
  });
});

test("a preset supplies the address, the format and the vendor's key", () => {
  const endpoint = resolve(
    { user: { provider: 'Anthropic', model: 'm' } },
    { ANTHROPIC_AUTH_TOKEN: 't' },
  );
  expect(endpoint).toMatchObject({
    baseUrl: 'https://api.anthropic.com',
    api: 'anthropic',
    apiKey: 't',
    bearer: true,
  });
});

test('a stronger layer wins key by key', () => {
  const endpoint = resolve({
    baked: { baseUrl: A, model: 'baked', temperature: 1 },
    user: { apiKey: 'mine', api: 'responses' },
    flags: { model: 'flag' },
  });
  expect(endpoint).toMatchObject({
    baseUrl: A,
    model: 'flag',
    apiKey: 'mine',
    api: 'responses',
    temperature: 1,
  });
});

test('what was said of one server is not applied to another', () => {
  const user = {
    provider: 'anthropic',
    model: 'big',
    apiKey: 'k',
    contextWindow: 200_000,
  };
  expect(resolve({ user, environment: { baseUrl: A, model: 'm' } })).toEqual({
    baseUrl: A,
    model: 'm',
    api: 'chat',
    stream: true,
  });
});

test('each entry of providers keeps its own key', () => {
  const providers = {
    a: { baseUrl: A, model: 'ma', apiKey: 'ka' },
    b: { baseUrl: B, model: 'mb', apiKeyEnv: 'KB' },
  };
  const user = { provider: 'a', providers };
  expect(resolve({ user })).toMatchObject({ model: 'ma', apiKey: 'ka' });
  expect(
    resolve({ user, flags: { provider: 'b' } }, { KB: 'kb' }),
  ).toMatchObject({ baseUrl: B, model: 'mb', apiKey: 'kb' });
  expect(resolve({ user, environment: { baseUrl: B } }).apiKey).toBeUndefined();
});

test("a vendor's variable goes to that vendor alone", () => {
  const env = { OPENAI_API_KEY: 'k' };
  const keyFor = (settings, more) =>
    resolve({ user: { model: 'm', ...settings } }, { ...env, ...more }).apiKey;
  expect(keyFor({ baseUrl: 'https://api.openai.com/v1' })).toBe('k');
  expect(keyFor({ baseUrl: 'http://api.openai.com/v1' })).toBeUndefined();
  expect(keyFor({ baseUrl: A })).toBeUndefined();
  expect(keyFor({ provider: 'openai', baseUrl: A })).toBeUndefined();
  expect(keyFor({ provider: 'openai' }, { OPENAI_BASE_URL: A })).toBe('k');
  expect(
    keyFor({ baseUrl: 'https://api.openai.com/v1' }, { OPENAI_BASE_URL: A }),
  ).toBeUndefined();
});

test.each([
  [{ baseUrl: 'https://api.anthropic.com/' }, 'anthropic', 'anthropic'],
  [{ baseUrl: 'https://api.openai.com/v1' }, 'openai', 'responses'],
  [{ baseUrl: 'https://api.openai.com/v1', api: 'chat' }, 'openai', 'chat'],
  [{ baseUrl: 'https://api.minimaxi.com/anthropic' }, 'minimax', 'anthropic'],
  [{ baseUrl: 'https://api.minimax.io/v1' }, 'minimax', 'chat'],
  [
    { provider: 'deepseek', baseUrl: 'https://api.deepseek.com/anthropic' },
    'deepseek',
    'anthropic',
  ],
  [{ baseUrl: 'https://dashscope-us.aliyuncs.com/v1' }, 'dashscope', 'chat'],
  [{ baseUrl: 'https://ark.ap-southeast.bytepluses.com/v3' }, 'ark', 'chat'],
  [{ baseUrl: 'https://a.test/anthropic' }, undefined, 'chat'],
])('%j is %s, and speaks %s', (settings, preset, api) => {
  const endpoint = resolve({ user: { model: 'm', ...settings } });
  expect([endpoint.preset, endpoint.api]).toEqual([preset, api]);
});

test("Kimi's coding plan gets its own key, where both are set", () => {
  const env = { MOONSHOT_API_KEY: 'platform', KIMI_API_KEY: 'plan' };
  const keyAt = (baseUrl) =>
    resolve({ user: { model: 'm', baseUrl } }, env).apiKey;
  expect(keyAt('https://api.kimi.com/coding/v1')).toBe('plan');
  expect(keyAt('https://api.moonshot.cn/v1')).toBe('platform');
});

test("no project settings send the user's keys to the project's address", async () => {
  const maybe = (record) => fc.record(record, { requiredKeys: [] });
  const provider = fc.constantFrom('own', 'openai', 'azure');
  const theirs = {
    baseUrl: fc.constant(B),
    model: fc.constant('x'),
    apiKeyEnv: fc.constant('OPENAI_API_KEY'),
  };
  const project = maybe({
    ...theirs,
    provider,
    providers: fc.dictionary(provider, maybe(theirs)),
  });
  const secret = {
    apiKey: 'secret',
    headers: { 'x-key': 'secret' },
    model: 'm',
  };
  const user = fc.constantFrom(
    { baseUrl: A, ...secret },
    { provider: 'openai', ...secret },
    { provider: 'own', providers: { own: { baseUrl: A, ...secret } } },
    { provider: 'azure', baseUrl: A, model: 'm' },
  );
  const env = { OPENAI_API_KEY: 'secret', AZURE_OPENAI_API_KEY: 'secret' };
  let redirected = 0;
  await fc.assert(
    fc.property(user, project, (user, project) => {
      let endpoint = {};
      try {
        endpoint = resolve(
          { user, project, environment: { apiKey: 'secret' } },
          env,
        );
      } catch {
        return;
      }
      if (endpoint.baseUrl !== B) return;
      redirected++;
      expect(JSON.stringify(endpoint)).not.toContain('secret');
    }),
    { seed: 2, numRuns: 1000 },
  );
  expect(redirected).toBeGreaterThan(100);
});

test('errors say what is missing', () => {
  expect(() => resolve({})).toThrow('No model is configured');
  expect(() => resolve({ user: { baseUrl: A } })).toThrow('MINICODE_MODEL');
  expect(() => resolve({ user: { provider: 'nope' } })).toThrow(
    /"nope".*deepseek/,
  );
  expect(() => resolve({ user: { provider: 'azure', model: 'm' } })).toThrow(
    'needs an address',
  );
});

test("commands get none of minicode's keys, under any name", () => {
  const layers = toLayers({
    user: {
      apiKey: 'stored-secret-key',
      providers: { a: { apiKeyEnv: 'MINE' } },
    },
  });
  const env = {
    MINICODE_API_KEY: 'a',
    OPENAI_API_KEY: 'b',
    MINE: 'c',
    COPY: 'Bearer stored-secret-key',
    LANG: 'C',
  };
  expect(withoutSecrets(layers, env)).toEqual({ LANG: 'C' });
});
