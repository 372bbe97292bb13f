import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { INDEX_FILE } from '../../../src/services/knowledge/places.ts';
import { openIndex } from '../../../src/services/search/index.ts';
import { type Agent, minicode } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { memory, peakOf } from './memory.ts';

const CHUNKS = 100_000;
const CHUNKS_A_FILE = 10;
const WORDS_A_CHUNK = 150;
const VOCABULARY = 50_000;
const DIMENSION = 384;
const MODEL = 'scripted';
const LIMIT = 10;
/** By rank of frequency: from a word in most chunks to one in a few hundred. */
const QUERY = [12, 40, 90, 200, 450, 1000, 2200, 5000]
  .map(wordOfRank)
  .join(' ');

const shared = { rounds: 11, alone: true };

export const keywordSearch: Benchmark = {
  ...shared,
  name: 'search-keywords',
  title: 'Keyword search of 100,000 chunks, ms',
  target: atMost(100),
  measure: (agent) => timeLargeSearch(agent, false),
};

export const fusedSearch: Benchmark = {
  ...shared,
  name: 'search-fused',
  title: 'Fused search of 100,000 chunks, ms',
  target: atMost(300),
  measure: (agent) => timeLargeSearch(agent, true),
};

export const searchMemory: Benchmark = {
  ...shared,
  name: 'search-memory',
  title: 'Peak memory of a fused search, MiB',
  rounds: 3,
  target: atMost(300),
  obstacle: memory.obstacle,
  measure: (agent) =>
    peakOf(agent, (wrapper) => timeLargeSearch(agent, true, wrapper)),
};

/** Makes a data folder's index, unless it is there. */
export async function storeIndex(
  dataDir: string,
  chunks: number,
): Promise<void> {
  const path = join(dataDir, INDEX_FILE);
  if (!existsSync(path)) await buildIndex(path, chunks);
}

async function timeLargeSearch(
  agent: Agent,
  fused: boolean,
  wrapper: readonly string[] = [],
): Promise<number> {
  const home = join(agent.home, 'search');
  await storeIndex(home, CHUNKS);
  const [executable = ''] = agent.launch('').argv;
  return timeSearch(minicode(executable, home), fused, wrapper);
}

/** A whole `kb search` process, with an embedding server that answers at once. */
export async function timeSearch(
  agent: Agent,
  fused: boolean,
  wrapper: readonly string[] = [],
): Promise<number> {
  const { home } = agent;
  const data = [{ embedding: [...vectorFrom(seededRandom())] }];
  using server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch: () => Response.json({ data }),
  });
  const embedding = { baseUrl: server.url.href, model: MODEL };
  const { argv, env: own = {} } = agent.launch(server.url.href);
  const [executable = ''] = argv;
  const env = { ...own, HOME: home };
  await configure(executable, env, fused ? { embedding } : {});

  const command = ['kb', 'search', QUERY, '--limit', `${LIMIT}`, '--json'];
  const start = performance.now();
  const child = Bun.spawn([...wrapper, executable, ...command], {
    cwd: home,
    env,
    stderr: 'pipe',
  });
  const [stdout, stderr] = await Promise.all([
    child.stdout.text(),
    child.stderr.text(),
    child.exited,
  ]);
  const ms = performance.now() - start;
  // A notice would mean that the vectors were left out.
  if (stderr || JSON.parse(stdout).length !== LIMIT)
    throw new Error(`The search failed:\n${stdout}${stderr}`);
  return ms;
}

async function configure(
  executable: string,
  env: Record<string, string>,
  settings: object,
): Promise<void> {
  const { MINICODE_HOME = '', MINICODE_PASSPHRASE, HOME = '' } = env;
  const file = join(MINICODE_PASSPHRASE ? HOME : MINICODE_HOME, 'config.json');
  await Bun.write(file, JSON.stringify(settings));
  // A vault takes its settings from an editor.
  if (MINICODE_PASSPHRASE)
    await Bun.$`${executable} vault edit`
      .env({ ...env, PATH: '/usr/bin:/bin', EDITOR: `cp ${file}` })
      .quiet();
}

async function buildIndex(path: string, size: number): Promise<void> {
  const random = seededRandom();
  const embed = async (texts: readonly string[]): Promise<Float32Array[]> =>
    texts.map(() => vectorFrom(random));
  const index = openIndex({ path, embedder: { model: MODEL, embed } });
  // Zipf's law, as in real prose.
  const word = (): string => wordOfRank(Math.floor(VOCABULARY ** random()));
  for (let file = 0; file < size / CHUNKS_A_FILE; file++) {
    const chunks = Array.from({ length: CHUNKS_A_FILE }, (_, at) => ({
      text: Array.from({ length: WORDS_A_CHUNK }, word).join(' '),
      meta: { line: at + 1 },
    }));
    await index.put(JSON.stringify([`/manuals/${file}.md`]), '1', chunks);
  }
  await index.embedMissing();
  index.close();
}

function wordOfRank(rank: number): string {
  return `wor${String(rank).replace(/\d/g, (digit) => 'bcfghkmpqx'.charAt(Number(digit)))}`;
}

function vectorFrom(random: () => number): Float32Array {
  return new Float32Array(DIMENSION).map(() => random() - 0.5);
}

function seededRandom(): () => number {
  const modulus = 2 ** 31 - 1;
  let state = 1;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}
