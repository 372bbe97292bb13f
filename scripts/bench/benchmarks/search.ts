import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { INDEX_FILE } from '../../../src/services/knowledge/places.ts';
import { openIndex } from '../../../src/services/search/index.ts';
import type { Agent } from '../agent.ts';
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
  measure: (agent) => timeSearch(agent, false),
};

export const fusedSearch: Benchmark = {
  ...shared,
  name: 'search-fused',
  title: 'Fused search of 100,000 chunks, ms',
  target: atMost(300),
  measure: (agent) => timeSearch(agent, true),
};

export const searchMemory: Benchmark = {
  ...shared,
  name: 'search-memory',
  title: 'Peak memory of a fused search, MiB',
  rounds: 3,
  target: atMost(300),
  obstacle: memory.obstacle,
  measure: (agent) =>
    peakOf(agent, (wrapper) => timeSearch(agent, true, wrapper)),
};

/** A whole `kb search` process, with an embedding server that answers at once. */
async function timeSearch(
  agent: Agent,
  fused: boolean,
  wrapper: readonly string[] = [],
): Promise<number> {
  const home = join(agent.home, 'search');
  const path = join(home, INDEX_FILE);
  if (!existsSync(path)) await buildIndex(path);
  const data = [{ embedding: [...vectorFrom(seededRandom())] }];
  using server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    fetch: () => Response.json({ data }),
  });
  const embedding = { baseUrl: server.url.href, model: MODEL };
  await Bun.write(
    join(home, 'config.json'),
    JSON.stringify(fused ? { embedding } : {}),
  );

  const [executable = ''] = agent.launch('').argv;
  const command = ['kb', 'search', QUERY, '--limit', `${LIMIT}`, '--json'];
  const start = performance.now();
  const child = Bun.spawn([...wrapper, executable, ...command], {
    cwd: home,
    env: { HOME: home, MINICODE_HOME: home },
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

async function buildIndex(path: string): Promise<void> {
  const random = seededRandom();
  const embed = async (texts: readonly string[]): Promise<Float32Array[]> =>
    texts.map(() => vectorFrom(random));
  const index = openIndex({ path, embedder: { model: MODEL, embed } });
  // Zipf's law, as in real prose.
  const word = (): string => wordOfRank(Math.floor(VOCABULARY ** random()));
  for (let file = 0; file < CHUNKS / CHUNKS_A_FILE; file++) {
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
