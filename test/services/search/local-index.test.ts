import { Database } from 'bun:sqlite';
import { expect, test } from 'bun:test';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { fuse, openIndex } from '../../../src/services/search/index.ts';
import { tempDir } from '../../support/temp.ts';

const newPath = () => join(tempDir(), 'made', 'index.sqlite');
const chunks = (...texts) =>
  texts.map((text, line) => ({ text, meta: { line } }));
const find = async (index, text, limit = 10) =>
  (await index.search({ text, limit })).map((hit) => hit.text);

/** Counts letters, so that texts which share no word can still be near. */
const letters = (
  model = 'letters',
  alphabet = 'abcdefghijklmnopqrstuvwxyz',
) => ({
  model,
  seen: [],
  async embed(texts) {
    this.seen.push(...texts);
    return texts.map((text) =>
      Float32Array.from(alphabet, (one) => text.split(one).length - 1),
    );
  },
});

async function withIndex(options, work) {
  const notices = [];
  const index = openIndex({
    path: newPath(),
    onNotice: (text) => notices.push(text),
    ...options,
  });
  try {
    return await work(index, notices);
  } finally {
    index.close();
  }
}

test.each([
  ['connecting', 'The connections failed'],
  ['cafe', 'Un CAFÉ'],
  ['abc', 'ＡＢＣ'],
  ['http header', 'parseHTTPHeader()'],
  ['parsehttpheader', 'parseHTTPHeader()'],
  ['retryCount', 'max_retry_count = 3'],
  ['to be', 'to be or not'],
  ['连接', '数据库连接池的配置'],
  ['数据', '数据库连接池的配置'],
  ['池', '数据库连接池的配置'],
  ['研究生', '他在研究生命的起源'],
  ['怎么配置redis', '使用Redis缓存'],
  ['हिन्दी', 'यह हिन्दी है'],
])('%s finds %s', (query, text) =>
  withIndex({}, async (index) => {
    await index.put(
      'a',
      '1',
      chunks('what is the other thing', '别的东西', text),
    );
    expect(await find(index, query)).toEqual([text]);
  }),
);

test('words side by side rank higher, and context is searched but not returned', () =>
  withIndex({}, async (index) => {
    await index.put(
      'a',
      '1',
      chunks('layer thin boundary', 'thin boundary layer', 'x', 'y', 'z'),
    );
    await index.put('b', '1', [{ text: 'body', context: 'Heading', meta: {} }]);
    expect((await find(index, 'boundary layer'))[0]).toBe(
      'thin boundary layer',
    );
    expect(await find(index, 'heading')).toEqual(['body']);
  }));

test('any text can be stored, searched for and removed', () =>
  withIndex({}, (index) => {
    const odd = fc.constantFrom(
      '"',
      '*',
      ' NEAR(',
      ' AND ',
      'tokens:',
      '-',
      '^',
      '\0',
      '\ud800',
      '\ufeff',
      '中',
      '\u0301',
      'a',
    );
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: odd }),
    );
    return fc.assert(
      fc.asyncProperty(text, async (one) => {
        await index.put('a', '1', chunks(`${one} anchor`));
        expect(await find(index, `${one} anchor`)).toHaveLength(1);
        await index.remove('a');
        expect(await find(index, one)).toEqual([]);
      }),
      { seed: 9, numRuns: 60 },
    );
  }));

test('any puts and removes give the results of a fresh index', () => {
  const text = fc
    .array(
      fc.constantFrom(
        'wing',
        'wings',
        'flow',
        'heatFlow',
        '数据库',
        '连接',
        'the',
        'jet',
      ),
      { maxLength: 5 },
    )
    .map((words) => words.join(' '));
  const step = fc.tuple(
    fc.constantFrom('a', 'b', 'c', 'd'),
    fc.option(fc.array(text, { maxLength: 4 }), { freq: 3 }),
    fc.boolean(),
  );
  const results = async (index, query) => {
    await index.embedMissing();
    return [
      await index.sources(),
      await index.search({ text: query, limit: 3 }),
    ];
  };
  return fc.assert(
    fc.asyncProperty(
      fc.array(step),
      text,
      fc.boolean(),
      async (steps, query, embeds) => {
        const embedder = embeds ? letters() : undefined;
        const final = new Map(
          steps
            .map(([source, texts]) => [source, texts])
            .toSorted(([a], [b]) => b.localeCompare(a)),
        );
        const edited = await withIndex({ embedder }, async (index) => {
          for (const [source, texts, settle] of steps) {
            await (texts
              ? index.put(source, `${texts}`, chunks(...texts))
              : index.remove(source));
            if (settle) await index.embedMissing();
          }
          return results(index, query);
        });
        const fresh = await withIndex({ embedder }, async (index) => {
          for (const [source, texts] of final)
            if (texts) await index.put(source, `${texts}`, chunks(...texts));
          return results(index, query);
        });
        expect(edited).toEqual(fresh);
      },
    ),
    { seed: 9, numRuns: 40 },
  );
});

test('in a large index, common words still rank and still find', () =>
  withIndex({}, async (index) => {
    const many = (text, length) => Array.from({ length }, () => text);
    await index.put(
      'a',
      '1',
      chunks(
        ...many('flow pad', 10_500),
        ...many('heat pad', 10_600),
        ...many('pad', 2000),
      ),
    );
    await index.put('b', '1', chunks('nozzle pad', 'nozzle flow', 'heat flow'));
    expect(await find(index, 'nozzle flow', 3)).toEqual([
      'nozzle flow',
      'nozzle pad',
      'flow pad',
    ]);
    expect(await find(index, 'flow heat', 1)).toEqual(['heat flow']);
    expect(await find(index, 'pad')).toHaveLength(10);
    await index.put('c', '1', chunks('pad pad pad'));
    expect(await find(index, 'pad', 1)).toEqual(['pad pad pad']);
  }));

test('in a large index, the best chunk is found wherever it lies, and with no rare word in it', () =>
  withIndex({}, async (index) => {
    const many = (text, length) => Array.from({ length }, () => text);
    const long = `nozzle ${'pad '.repeat(100)}`;
    await index.put(
      'a',
      '1',
      chunks(
        ...many(long, 3),
        ...many('flow pad pad', 10_500),
        ...many('heat pad pad', 10_600),
        ...many('pad', 20_000),
        'heat flow',
      ),
    );
    // The three chunks with the rare word are long, and so score little.
    expect(await find(index, 'nozzle heat flow', 1)).toEqual(['heat flow']);
    await index.put('b', '1', chunks('orifice', 'heat heat heat'));
    expect(await find(index, 'orifice heat', 2)).toEqual([
      'orifice',
      'heat heat heat',
    ]);
    expect(await find(index, 'flow heat', 2)).toEqual([
      'heat flow',
      'heat heat heat',
    ]);
  }));

test('a large index gives the best scores that scoring all of it would', async () => {
  const path = newPath();
  const words = [...'bcfghkmp'].map((letter) => `w${letter}`);
  const draw = (...seed) => Bun.hash.xxHash32(seed.join()) / 2 ** 32;
  // Few chunks hold two of the words, and never side by side, which earns a bonus.
  const texts = Array.from({ length: 48_000 }, (_, n) =>
    Array.from({ length: n % 500 ? 1 : 2 }, (_, at) => {
      const word = words[Math.floor(words.length * draw(n, at) ** 1.2)];
      const padding = 'pad '.repeat(1 + 30 * draw(n, word));
      return `${word} ${padding}`.repeat(1 + 6 * draw(word, n) ** 8);
    }).join(''),
  );
  await withIndex({ path }, async (index) => {
    await index.put('a', '1', chunks(...texts));
    await index.sources();
    using db = new Database(path);
    const all = db.query(
      'SELECT -bm25(words) FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?',
    );
    await fc.assert(
      fc.asyncProperty(
        fc.subarray(words, { minLength: 1 }),
        fc.constantFrom(1, 10, 100),
        async (query, limit) => {
          const hits = await index.search({ text: query.join(' '), limit });
          expect(hits.map(({ score }) => score)).toEqual(
            all
              .values(query.join(' OR '), limit)
              .map(([score]) => expect.closeTo(score, 4)),
          );
        },
      ),
      { seed: 1, numRuns: 30 },
    );
  });
});

test('vectors find what keywords miss, across pages', () =>
  withIndex({ embedder: letters() }, async (index, notices) => {
    await index.put(
      'a',
      '1',
      chunks(...Array.from({ length: 9000 }, () => 'other'), 'zzyzx'),
    );
    await index.embedMissing();
    expect(await find(index, 'xyzzz', 1)).toEqual(['zzyzx']);
    expect(notices).toEqual([]);
  }));

test.each([
  ['name', letters('other', 'zyxwvutsrqponmlkjihgfedcba')],
  ['dimension', letters('letters', 'xyzo')],
])(
  'a model of another %s is never mixed in, and is re-indexed',
  async (_, embedder) => {
    const path = newPath();
    await withIndex({ path, embedder: letters() }, async (index) => {
      await index.put('a', '1', chunks('other', 'zzyzx'));
      await index.embedMissing();
    });
    await withIndex({ path, embedder }, async (index, notices) => {
      expect(await find(index, 'xyzzz')).toEqual([]);
      expect(notices.join()).toContain('keywords alone');
      await index.embedMissing();
      expect(await find(index, 'xyzzz')).toEqual(['zzyzx', 'other']);
    });
  },
);

test('embedding resumes where a server failed, and keywords work meanwhile', async () => {
  const working = letters();
  let calls = 1;
  const embed = (texts) =>
    calls-- > 0
      ? working.embed(texts)
      : Promise.reject(new Error('It is down.'));
  await withIndex(
    { embedder: { model: 'letters', embed } },
    async (index, notices) => {
      await index.put(
        'a',
        '1',
        chunks(...Array.from({ length: 50 }, (_, at) => `${at}`)),
      );
      await index.embedMissing();
      expect(await find(index, '49')).toEqual(['49']);
      expect(notices).toEqual([
        expect.stringContaining('It is down.'),
        'Searching by keywords alone. It is down.',
      ]);
      calls = 9;
      await index.embedMissing();
      expect(working.seen).toHaveLength(50);
    },
  );
});

test('a read-only index writes nothing', async () => {
  const path = newPath();
  await withIndex({ path }, (index) => index.put('a', '1', chunks('wing')));
  const before = readFileSync(path);
  await withIndex(
    { path, readOnly: true, embedder: letters() },
    async (index) => {
      await index.embedMissing();
      expect(await find(index, 'wing')).toEqual(['wing']);
      await expect(index.remove('a')).rejects.toThrow('read-only');
      expect(readdirSync(dirname(path))).toEqual(['index.sqlite']);
    },
  );
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a damaged file, or one of another format, is refused by name', async () => {
  const damaged = join(
    tempDir({ index: 'not a database'.repeat(20) }),
    'index',
  );
  expect(() => openIndex({ path: damaged })).toThrow(damaged);
  const path = newPath();
  openIndex({ path }).close();
  using db = new Database(path);
  db.run('PRAGMA user_version = 99');
  expect(() => openIndex({ path })).toThrow('this version');
});

test('two processes fill one new index', async () => {
  const path = newPath();
  const module = join(import.meta.dir, '../../../src/services/search/index.ts');
  const script = `const [, module, path] = process.argv;
    const index = (await import(module)).openIndex({ path });
    for (let at = 0; at < 20; at++) {
      await index.put(process.pid + '/' + at, '1', [{ text: 'wing', meta: {} }]);
      await index.search({ text: 'wing', limit: 1 });
    }
    index.close();`;
  const run = () =>
    Bun.spawn([process.execPath, '-e', script, module, path]).exited;
  expect(await Promise.all([run(), run()])).toEqual([0, 0]);
  expect(
    await withIndex({ path }, (index) => find(index, 'wing', 99)),
  ).toHaveLength(40);
});

test('fusion puts first what both lists hold', () => {
  const list = (...texts) =>
    texts.map((text) => ({ source: 's', text, meta: {}, score: 0 }));
  const fused = fuse([list('a', 'b'), list('c', 'b')], 2);
  expect(fused.map(({ text }) => text)).toEqual(['b', 'a']);
});
