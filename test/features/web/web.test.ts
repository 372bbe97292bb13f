import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { PageCache } from '../../../src/features/web/cache.ts';
import { chooseBackEnd } from '../../../src/features/web/search/choice.ts';
import { Keyring } from '../../../src/services/config/keyring.ts';
import { agent } from '../../support/agent.ts';
import { call } from '../../support/minicode.ts';

const KEY = 'search-key-0123456789';
const full = { permissions: { mode: 'full' } };
const html = (body, type = 'text/html') =>
  new Response(body, { headers: { 'content-type': type } });
const serve = (fetch) => Bun.serve({ port: 0, hostname: '127.0.0.1', fetch });

async function run(name, inputs, options) {
  await using one = await agent({
    script: [...inputs.map((input) => call(name, input)), 'done'],
    ...options,
  });
  const { denied } = await one.session.run('go');
  return {
    denied,
    texts: one.results().map(({ text }) => text),
    env: one.app.host.commandEnv,
  };
}

test('gives three formats from one request', async () => {
  let requests = 0;
  const page =
    '<h1>A_b</h1><script>x()</script><table><tr><td><ul><li><a href="/n">next</a></table>';
  using site = serve(() => ++requests && html(page));
  const url = site.url.href;
  const { texts } = await run(
    'WebFetch',
    [{ url }, { url, format: 'text' }, { url, format: 'html' }],
    { config: full },
  );
  expect(texts).toEqual([
    `# A\\_b\n\n-   [next](${url}n)`,
    'A_b\n\nnext',
    page,
  ]);
  expect(requests).toBe(1);
});

test('reads the charset from the header, a BOM or meta', async () => {
  const pages = [
    html(iconv.encode('中文', 'gbk'), 'text/html; charset="GB2312"'),
    html(iconv.encode('\uFEFF中文', 'utf-16le'), 'text/plain; charset=latin1'),
    html(iconv.encode('<meta charset=big5>中文', 'big5')),
    html('中文'),
  ];
  using site = serve(({ url }) => pages[url.at(-1)]);
  const { texts } = await run(
    'WebFetch',
    pages.map((_, at) => ({ url: `${site.url}${at}` })),
    { config: full },
  );
  expect(texts).toEqual(pages.map(() => '中文'));
});

test.each([
  [
    'limit of 5 MB',
    () =>
      new Response(Bun.gzipSync(Buffer.alloc(6e6, 'a')), {
        headers: { 'content-encoding': 'gzip' },
      }),
  ],
  ['is binary (application/pdf', () => html('%PDF', 'application/pdf')],
  ['HTTP 404', () => new Response('gone', { status: 404 })],
  ['not an http(s) address', () => Response.redirect('file:///nothing')],
  ['more than 10 times', ({ url }) => Response.redirect(url)],
  ['Timed out after 1 s', () => new Promise(() => {})],
])('fails with "%s"', async (message, answer) => {
  using site = serve(answer);
  const { texts } = await run(
    'WebFetch',
    [{ url: site.url.href, timeout: 1 }],
    { config: full },
  );
  expect(texts[0]).toContain(message);
});

test('asks once for each host of a redirect, cached or not', async () => {
  using site = serve(({ url }) => {
    if (url.endsWith('/a')) return Response.redirect('/b');
    return url.endsWith('/b')
      ? Response.redirect(`http://localhost:${site.port}/c`)
      : html('there');
  });
  const asked = [];
  const url = `${site.url}a`;
  const { texts, denied } = await run('WebFetch', [{ url }, { url }], {
    answer: ({ title }) => (asked.push(title) < 4 ? 'once' : 'no'),
  });
  const hosts = [`WebFetch ${url}`, `WebFetch http://localhost:${site.port}/c`];
  expect(asked).toEqual([...hosts, ...hosts]);
  expect(texts[0]).toEndWith('there');
  expect(texts[1]).toContain('refused');
  expect(denied).toHaveLength(1);
});

test('the cache keeps the 50 answers used last', () => {
  const answer = {
    status: 200,
    headers: new Headers(),
    body: new Uint8Array(1),
  };
  fc.assert(
    fc.property(
      fc.array(fc.nat(80).map(String), { minLength: 150, maxLength: 300 }),
      (urls) => {
        const cache = new PageCache();
        for (const url of urls) if (!cache.get(url)) cache.set(url, answer);
        const newestFirst = [...new Set(urls.toReversed())];
        expect(newestFirst.filter((url) => cache.get(url))).toEqual(
          newestFirst.slice(0, 50),
        );
      },
    ),
    { seed: 1, numRuns: 20 },
  );
});

const hit = { title: 'A & B', url: 'https://a.test/?x=1' };
const ducks = `<div class="web-result result--ad"><a class="result__a" href="/ad">Ad</a></div>
<div class="web-result"><a class="result__a" href="//duckduckgo.com/l/?uddg=${encodeURIComponent(hit.url)}&amp;rut=1">A &amp; B</a><a class="result__snippet">some <b>words</b></a></div>`;
const listed = (field) =>
  Response.json({ results: [{ ...hit, [field]: 'some words' }] });

test.each([
  [
    'tavily',
    listed('content'),
    ['POST /search', `Bearer ${KEY}`, '"max_results":8'],
  ],
  [
    'exa',
    listed('text'),
    [`"x-api-key":"${KEY}"`, '"type":"fast"', '"livecrawl":"always"'],
  ],
  ['searxng', listed('content'), ['GET /search?q=a+b&format=json']],
  ['duckduckgo', html(ducks), ['POST /html/', 'q=a+b']],
])(
  'searches %s in plan mode without asking',
  async (provider, response, wanted) => {
    let seen = '';
    using site = serve(async (request) => {
      seen = `${request.method} ${request.url.replace(site.url.origin, '')} ${JSON.stringify(request.headers)} ${await request.text()}`;
      return response;
    });
    const webSearch = {
      provider,
      baseUrl: site.url.href,
      apiKeyEnv: 'MY_KEY',
      type: 'fast',
      livecrawl: 'always',
    };
    const { texts, env } = await run('WebSearch', [{ query: 'a b' }], {
      config: { webSearch, permissions: { mode: 'plan' } },
      env: { MY_KEY: KEY, EXA_API_KEY: 'other' },
    });
    expect(texts).toEqual([`1. A & B\n${hit.url}\nsome words`]);
    for (const part of wanted) expect(seen).toContain(part);
    expect([env.MY_KEY, env.EXA_API_KEY]).toEqual([undefined, undefined]);
  },
);

test.each(
  [
    ['searxng', new Response('', { status: 403 }), 'search.formats'],
    [
      'searxng',
      Response.json({ results: [], unresponsive_engines: [['x', 'timeout']] }),
      'engines failed',
    ],
    ['duckduckgo', html('<form id="challenge-form"></form>'), 'bot check'],
    ['tavily', new Response(`bad ${KEY}`, { status: 401 }), 'HTTP 401'],
    ['exa', html('<p>login'), 'not a list'],
    ['exa', html(''), 'denies it', ['WebFetch(domain:127.0.0.1)']],
  ].map(([provider, response, message, deny]) => ({
    provider,
    response,
    message,
    deny,
  })),
)(
  '$provider fails with "$message"',
  async ({ provider, response, message, deny }) => {
    using site = serve(() => response);
    const webSearch = { provider, baseUrl: site.url.href, apiKey: KEY };
    const { texts } = await run('WebSearch', [{ query: 'a' }], {
      config: { webSearch, permissions: { deny } },
    });
    expect(texts[0]).toContain(message);
    expect(texts[0]).not.toContain(KEY);
  },
);

test('a search key goes only where it belongs', () => {
  const keyring = new Keyring(undefined);
  const env = { TAVILY_API_KEY: KEY };
  const choose = (kind, more) =>
    chooseBackEnd({
      env,
      keyring,
      layers: [
        { kind, settings: { webSearch: { provider: 'tavily', ...more } } },
      ],
    });
  const baseUrl = 'https://other.test';
  expect(chooseBackEnd({ env, layers: [] })).toBeUndefined();
  expect(choose('project').key()).toBe(KEY);
  expect(choose('user', { baseUrl }).key).toThrow('is not sent');
  expect(
    choose('project', { baseUrl, apiKeyEnv: 'TAVILY_API_KEY' }).key,
  ).toThrow('is not sent');
  expect(
    choose('user', { apiKey: keyring.seal('opened', 'phrase') }).key(),
  ).toBe('opened');
});

test('without a browser, WebBrowser fetches and says so', async () => {
  using site = serve(() => html('<p>plain'));
  const { texts } = await run('WebBrowser', [{ url: site.url.href }], {
    config: { ...full, browser: '/no/browser' },
  });
  expect(texts[0]).toMatch(/^Fell back to WebFetch.*not a program.*plain$/s);
});
