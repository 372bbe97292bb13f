import { expect, test } from 'bun:test';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { startModelServer } from '../support/model-server.ts';
import { serve } from '../support/serve.ts';

const KEY = 'sk-0123456789abcdef';
const ALL = '/api/providers';
const routes = {
  '/v1/models': { data: [{ id: 'nomic-embed-text' }, { id: 'qwen' }] },
};
const model = () =>
  startModelServer(() => call('ping', { word: 'hello' }), { routes });
const saved = (folder) => readFileSync(join(folder, 'config.json'), 'utf8');
const seenBy = (server) =>
  JSON.stringify(
    [...server.requests, ...server.otherRequests].map(({ headers }) => [
      ...new Headers(headers),
    ]),
  );
const onStick = (box, folder) =>
  serve(box, [], {
    executable: executable(folder),
    env: { MINICODE_HOME: undefined },
  });

test('providers are added, imported, chosen and removed, and comments stay', async () => {
  using llm = model();
  using box = machine();
  writeFileSync(
    join(box.data, 'config.json'),
    '\ufeff{\r\n  // mine\r\n  "theme": "dark", /* too */\r\n}\r\n',
  );
  await using web = await serve(box);
  await web.api('POST', ALL, { name: '本地 a', address: llm.origin });
  await Promise.all(
    ['b', 'c', 'd'].map((name) =>
      web.api('POST', ALL, { name, address: llm.url }),
    ),
  );
  const path = `${ALL}/${encodeURIComponent('本地 a')}`;
  expect((await web.api('POST', `${path}/test`)).ok).toBe(false);
  expect((await web.api('POST', `${path}/models`)).models).toEqual(['qwen']);
  expect((await web.api('POST', `${path}/test`)).ok).toBe(true);
  expect(parse(saved(box.data)).providers['本地 a']).toEqual({
    baseUrl: llm.url,
    api: 'chat',
    model: 'qwen',
    models: ['qwen'],
  });
  await expect(
    web.api('POST', ALL, { name: 'b', preset: 'openai' }),
  ).rejects.toThrow('409');
  await expect(web.api('POST', ALL, { address: 'ftp://x' })).rejects.toThrow(
    '400',
  );
  await expect(web.api('DELETE', `${ALL}/nobody`)).rejects.toThrow('404');
  const { providers } = await web.api('POST', `${ALL}/c/default`);
  expect(providers).toHaveLength(4);
  expect(providers.filter((one) => one.inForce)).toMatchObject([{ name: 'c' }]);
  await web.api('DELETE', `${ALL}/c`);
  expect(parse(saved(box.data)).provider).toBeUndefined();
  expect(saved(box.data)).toContain('// mine');
  expect(saved(box.data)).toContain('/* too */');
});

test.each([
  ['an entry', 'a', (server) => ({ provider: 'a', providers: { a: server } })],
  ['the top level', '@current', (server) => server],
  [
    'both',
    'a',
    ({ baseUrl, ...rest }) => ({
      ...rest,
      provider: 'a',
      providers: { a: { baseUrl } },
    }),
  ],
])(
  'secrets in %s are never shown, and stay with their origin',
  async (_, name, place) => {
    using first = startModelServer(() => ({
      status: 401,
      body: `Bad: ${KEY} header-secret query-secret`,
    }));
    using second = model();
    const config = place({
      baseUrl: `${first.url}?key=query-secret`,
      model: 'qwen',
      apiKey: KEY,
      headers: { 'x-team': 'header-secret' },
    });
    using box = machine({ config });
    await using web = await serve(box);
    const path = `${ALL}/${name}`;
    const kept = await web.api('PATCH', path, {
      address: first.url,
      model: 'other',
    });
    expect(kept.providers).toMatchObject([
      { key: 'set', model: 'other', inForce: true },
    ]);
    const report = await web.api('POST', `${path}/test`);
    expect(report.notes[1].text).toContain('refused the key');
    expect(seenBy(first)).toContain(KEY);
    expect(saved(box.data)).toContain('query-secret');
    expect(JSON.stringify([kept, report])).not.toMatch(/sk-0|-secret/);

    await web.api('PATCH', path, { address: second.url });
    expect((await web.api('POST', `${path}/test`)).ok).toBe(true);
    expect(seenBy(second) + saved(box.data)).not.toMatch(/sk-0|-secret/);
  },
);

test('a server from variables is marked, and keeps its key to itself', async () => {
  using other = model();
  using box = machine({ script: [], env: { MINICODE_API_KEY: KEY } });
  await using web = await serve(box);
  const list = await web.api('POST', ALL, {
    name: 'b',
    address: other.url,
    model: 'qwen',
  });
  expect(list.providers).toMatchObject([
    { source: 'environment', inForce: true, editable: false, key: 'set' },
    { name: 'b', inForce: false, key: 'none' },
  ]);
  expect(list.overriders).toContain('MINICODE_BASE_URL');
  expect((await web.api('POST', `${ALL}/b/test`)).ok).toBe(true);
  expect(seenBy(other)).not.toContain(KEY);
});

test('a key in a variable does not follow the default to another origin', async () => {
  using first = model();
  using second = model();
  const config = {
    provider: 'a',
    providers: { a: { baseUrl: first.url, model: 'qwen' } },
  };
  using box = machine({ config, env: { MINICODE_API_KEY: KEY } });
  await using web = await serve(box);
  await expect(
    web.api('PATCH', `${ALL}/a`, { address: second.url }),
  ).rejects.toThrow('MINICODE_API_KEY');
  await web.api('POST', ALL, { name: 'b', address: second.url });
  expect((await web.api('POST', `${ALL}/b/models`)).ok).toBe(true);
  expect(seenBy(second)).not.toContain(KEY);
  await expect(web.api('POST', `${ALL}/b/default`)).rejects.toThrow(
    'MINICODE_API_KEY',
  );
});

test('in a green folder the policy holds, and a key is sealed and unlocked', async () => {
  using baked = model();
  using llm = model();
  using box = machine();
  const folder = greenCopy({
    'config.json': JSON.stringify({ baseUrl: baked.url, model: 'qwen' }),
    'policy.json': JSON.stringify({ endpoints: [baked.url, llm.url] }),
  });
  const mine = { name: 'a', address: llm.url, model: 'qwen', apiKey: KEY };
  {
    await using web = await onStick(box, folder);
    expect((await web.api('GET', ALL)).providers).toMatchObject([
      { source: 'baked', inForce: true },
    ]);
    await expect(web.api('POST', ALL, { preset: 'openai' })).rejects.toThrow(
      'policy',
    );
    await expect(web.api('POST', ALL, mine)).rejects.toThrow('passphrase');
    await web.api('POST', ALL, { ...mine, passphrase: 'open sesame' });
    await expect(
      web.api('PATCH', `${ALL}/a`, { address: llm.origin }),
    ).rejects.toThrow('policy');
    expect(saved(join(folder, 'data'))).toContain('"sealed:');
    expect(saved(join(folder, 'data'))).not.toContain(KEY);
  }
  await using web = await onStick(box, folder);
  expect(await web.api('GET', ALL)).toMatchObject({
    passphrase: 'existing',
    providers: [{ source: 'baked' }, { key: 'locked' }],
  });
  await expect(
    web.api('POST', '/api/unlock', { passphrase: 'wrong' }),
  ).rejects.toThrow('400');
  await web.api('POST', '/api/unlock', { passphrase: 'open sesame' });
  const { providers } = await web.api('POST', `${ALL}/a/default`);
  expect(providers).toMatchObject([{ key: 'sealed', inForce: true }]);
  expect((await web.api('POST', `${ALL}/a/test`)).ok).toBe(true);
  expect(seenBy(llm)).toContain(KEY);
});

test('Import drops a model that the server lacks, Test shows the window that is set, and faults are in plain words', async () => {
  using llm = model();
  using box = machine();
  await using web = await serve(box);
  await web.api('POST', ALL, {
    name: 'a',
    address: llm.url,
    model: 'gone',
    contextWindow: 40_000,
  });
  await web.api('POST', `${ALL}/a/models`);
  expect(parse(saved(box.data)).providers.a.model).toBe('qwen');
  const { notes } = await web.api('POST', `${ALL}/a/test`);
  expect(notes[1].text).toBe('Context window: 40000 tokens');
  await expect(
    web.api('PATCH', `${ALL}/a`, { contextWindow: 0 }),
  ).rejects.toThrow('contextWindow: it must be more than 0');
});
