import { Database } from 'bun:sqlite';
import { expect, spyOn, test } from 'bun:test';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { openIndex } from '../../../src/services/search/index.ts';
import { lockDatabase } from '../../../src/services/storage/database.ts';
import { piecesOf } from '../../../src/services/storage/disk.ts';
import { PartialDatabase } from '../../../src/services/storage/partial-database.ts';
import { Frames, subkey } from '../../../src/services/storage/vault/cipher.ts';
import { Vault } from '../../../src/services/storage/vault/vault.ts';
import { rememberVault } from '../../../src/services/storage/vaults.ts';
import { tempDir } from '../../support/temp.ts';

const NAME = 'knowledge/index.sqlite';
const LONG = 'z'.repeat(5000);
const SPECIAL = [
  'connections',
  'CAFÉ',
  '数据库连接池',
  `${LONG}b ${LONG}c ${LONG}f`,
];
const wordOf = (rank) =>
  `w${[...String(rank)].map((digit) => 'bcfghkmpqx'[digit]).join('')}`;

const embedderOf = (dimension) => ({
  model: 'hash',
  embed: async (texts) =>
    texts.map((text) => {
      const seed = Bun.hash.crc32(text);
      return new Float32Array(dimension).map((_, at) =>
        Math.sin(seed * (at + 1)),
      );
    }),
});

/** An index with a history: many writes, removals, rows longer than a page, and a merge that is half done. */
async function build(files, embedder, pageBytes) {
  const path = join(tempDir(), 'index.sqlite');
  if (pageBytes) {
    using empty = new Database(path);
    empty.run(`PRAGMA page_size = ${pageBytes}; VACUUM`);
  }
  let state = 1;
  const random = () => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return state / 2 ** 31;
  };
  const text = (words) =>
    Array.from({ length: words }, () =>
      wordOf(Math.floor(5000 ** random())),
    ).join(' ');
  const index = openIndex({ path, embedder });
  for (let file = 0; file < files; file++) {
    const texts = Array.from({ length: 50 }, () => text(40));
    texts.push(
      `${text(file % 5 ? 1000 : 5000)} ${SPECIAL[file % SPECIAL.length]} only${wordOf(file)}`,
    );
    // Every seventh takes the place of an earlier file.
    const source = `file ${file % 7 === 6 ? file >> 1 : file}`;
    await index.put(
      source,
      '1',
      texts.map((one) => ({ text: one, meta: {} })),
    );
    if (file % 9 === 0) await index.sources();
  }
  await index.embedMissing();
  // Closing it would merge all its segments.
  const scattered = `${path}.copy`;
  fs.copyFileSync(path, scattered);
  index.close();
  using db = new Database(scattered);
  db.run("INSERT INTO words (words, rank) VALUES ('merge', -20)");
  return scattered;
}

/** The vault as a new process finds it. */
function open(dataDir, key) {
  // A process opens a data folder only once, so each gets another name for it.
  const alias = join(tempDir(), 'data');
  fs.symlinkSync(dataDir, alias, 'junction');
  const vault = rememberVault(new Vault(alias, join(tempDir(), 'root'), key));
  vault.writable = true;
  return {
    vault,
    path: join(vault.root, NAME),
    again: () => open(dataDir, key),
  };
}

function sealed(clear) {
  const opened = open(tempDir(), randomBytes(32));
  fs.mkdirSync(opened.vault.folder);
  opened.vault.write(opened.path, piecesOf(clear));
  return opened;
}

const inTemp = ({ root }) =>
  fs
    .readdirSync(dirname(root), { recursive: true, withFileTypes: true })
    .filter((one) => one.isFile() && !one.name.endsWith('.owner'))
    .map(({ name }) => name);

async function withIndex(options, work) {
  const index = openIndex(options);
  try {
    return await work(index);
  } finally {
    index.close();
  }
}

const search = (path, text, embedder, limit = 10) =>
  withIndex({ path, embedder }, (index) => index.search({ text, limit }));

const large = await build(200, embedderOf(16));
const RARE = `only${wordOf(199)}`;

test.each([
  ['of today', large],
  [
    'with the 4 KiB pages of earlier versions',
    await build(200, embedderOf(16), 4096),
  ],
])(
  'an index %s finds the same as in clear, and is never decrypted whole',
  async (_, large) => {
    const { vault, path } = sealed(large);
    const word = fc.oneof(
      fc.nat(20).map(wordOf),
      fc.nat(6000).map(wordOf),
      fc.constantFrom(
        ...SPECIAL,
        'connecting',
        'cafe',
        '连接',
        'aaa',
        '龘',
        '?',
      ),
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(word, { minLength: 1, maxLength: 6 }),
        fc.constantFrom(undefined, embedderOf(16)),
        fc.constantFrom(1, 10, 300),
        async (words, ...rest) => {
          const text = words.join(' ');
          expect(await search(path, text, ...rest)).toEqual(
            await search(large, text, ...rest),
          );
          expect(inTemp(vault)).toEqual([]);
        },
      ),
      { seed: 1, numRuns: 50 },
    );
    const list = (index) => index.sources();
    expect(await withIndex({ path }, list)).toEqual(
      await withIndex({ path: large }, list),
    );
    expect(inTemp(vault)).toEqual([]);
  },
);

test('a rare word costs a small part of the frames', async () => {
  const { path } = sealed(large);
  using opened = spyOn(Frames.prototype, 'open');
  expect(await search(path, RARE)).toHaveLength(1);
  const bytes = opened.mock.calls.reduce((sum, [one]) => sum + one.length, 0);
  expect(bytes).toBeLessThan(fs.statSync(large).size / 5);
});

test.skipIf(process.platform !== 'linux')(
  'on Linux, the pages that a search reads are in no file that has a name',
  async () => {
    const { vault, path } = sealed(large);
    await withIndex({ path }, async (index) => {
      expect(await index.search({ text: RARE, limit: 1 })).toHaveLength(1);
      expect(fs.readdirSync(dirname(vault.root))).toEqual([]);
    });
  },
);

test('segments are merged once the words have grown by a quarter, and find the same', async () => {
  const path = join(tempDir(), 'index.sqlite');
  const segments = () => {
    using db = new Database(path);
    return db.query('SELECT DISTINCT segid FROM words_idx').all().length;
  };
  const add = (source, words) =>
    withIndex({ path }, (index) => {
      const text = Array.from({ length: words }, (_, at) => wordOf(at + 1e7));
      return index.put(source, '1', [{ text: text.join(' '), meta: {} }]);
    });
  await add('first', 400_000);
  expect(segments()).toBe(1);
  await add('small', 50_000);
  expect(segments()).toBeGreaterThan(1);
  await add('more', 70_000);
  expect(segments()).toBe(1);
  expect(await search(path, wordOf(1e7))).toHaveLength(3);
});

test('a small index is read with no clear copy, and can then be changed', async () => {
  const { vault, path, again } = sealed(await build(2, embedderOf(16)));
  await withIndex({ path }, async (index) => {
    expect(await index.search({ text: 'onlywc', limit: 5 })).toHaveLength(1);
    expect(inTemp(vault)).toEqual([]);
    await index.put('new', '1', [{ text: 'zebra', meta: {} }]);
  });
  expect(await search(again().path, 'zebra onlywc')).toHaveLength(2);
});

test('vectors that are longer than a page are read whole', async () => {
  const embedder = embedderOf(40_000);
  const clear = await build(1, embedder);
  const { path } = sealed(clear);
  expect(await search(path, 'nothing', embedder)).toEqual(
    await search(clear, 'nothing', embedder),
  );
  expect(fs.existsSync(path)).toBe(false);
});

test('a row that was not fetched is an error, and the search then reads the whole index', async () => {
  const expected = await search(large, `${RARE} wc`);
  const { fetch } = PartialDatabase.prototype;
  for (const skipped of [
    'chunks',
    'words_data',
    'words_idx',
    'words_docsize',
    'words_config',
  ]) {
    const { path } = sealed(large);
    using _ = spyOn(PartialDatabase.prototype, 'fetch').mockImplementation(
      function (table, wanted) {
        // Of the two large tables, only the first range is left.
        if (table !== skipped) fetch.call(this, table, wanted);
        else if (wanted?.ranges)
          fetch.call(this, table, { ranges: wanted.ranges.slice(0, 1) });
      },
    );
    expect(await search(path, `${RARE} wc`)).toEqual(expected);
    expect(fs.existsSync(path)).toBe(true);
  }
});

test('an open index sees what another process stores, and a change keeps the rest', async () => {
  const { path, again } = sealed(large);
  await withIndex({ path }, async (index) => {
    const find = (text) => index.search({ text, limit: 10 });
    expect(await find('zebra')).toEqual([]);
    await withIndex(again(), (other) =>
      other.put('new', '1', [{ text: 'zebra', meta: {} }]),
    );
    expect(await find('zebra')).toHaveLength(1);
  });
  expect(await search(again().path, `zebra ${RARE}`)).toHaveLength(2);
});

test('a removal leaves no word in the vault or in the temp folder', async () => {
  const { vault, path } = sealed(large);
  await withIndex({ path }, async (index) => {
    expect(await index.search({ text: RARE, limit: 1 })).toHaveLength(1);
    await index.remove('file 199');
  });
  expect(Buffer.concat([...vault.read(path)]).includes(RARE)).toBe(false);
  expect(inTemp(vault)).toEqual(['index.sqlite']);
  expect(fs.readFileSync(path).includes(RARE)).toBe(false);
});

test('the next change removes the copy that a killed save left', async () => {
  const { vault, path } = sealed(large);
  const left = `${vault.fileOf(path)}.1.tmp`;
  fs.copyFileSync(vault.fileOf(path), left);
  using _ = await lockDatabase(path);
  expect(fs.existsSync(left)).toBe(false);
  expect(await search(path, RARE)).toHaveLength(1);
});

test('an index in frames of 1 MiB opens, and is read in part after its next change', async () => {
  const { vault, path, again } = sealed(large);
  const frames = new Frames(subkey(vault.key, 'content'));
  const stored = piecesOf(large).map((one) =>
    frames.seal(one, Buffer.from(NAME)),
  );
  fs.writeFileSync(vault.fileOf(path), Buffer.concat([...stored]));
  expect(await search(path, `${RARE} wc`)).toEqual(
    await search(large, `${RARE} wc`),
  );
  await withIndex({ path }, (index) => index.put('new', '1', []));
  const next = again();
  expect(await search(next.path, RARE)).toHaveLength(1);
  expect(fs.existsSync(next.path)).toBe(false);
});

test('an index that cannot be copied to the temp folder is not replaced by an empty one', async () => {
  const { vault, path, again } = sealed(large);
  vault.copies.makeFolder(`${path}.${process.pid}.tmp`);
  const before = fs.readFileSync(vault.fileOf(path));
  await expect(
    withIndex({ path }, (index) => index.put('new', '1', [])),
  ).rejects.toThrow('cannot be opened');
  expect(fs.readFileSync(vault.fileOf(path)).equals(before)).toBe(true);
  expect(await search(again().path, RARE)).toHaveLength(1);
});
