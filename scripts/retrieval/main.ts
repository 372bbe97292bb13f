// Measures the knowledge base's ranking through the compiled folder.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatTable } from '../bench/table.ts';
import { buildHostFolder } from '../build/folder.ts';
import { DEPTH, ndcg } from './ndcg.ts';

const USAGE =
  'Usage: bun run bench:retrieval DATA_DIR [--models URL] [--rerank-every N]';
const AT_ONCE = 2;

interface Entry {
  id: number;
  text: string;
}
interface Question extends Entry {
  relevant: number[];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    models: { type: 'string' },
    'rerank-every': { type: 'string', default: '1' },
  },
});
const [data] = positionals;
const step = Number(values['rerank-every']);
if (!data || !Number.isInteger(step) || step < 1) {
  console.error(USAGE);
  process.exit(2);
}

const documents = await readLines<Entry>(join(data, 'documents.jsonl'));
const questions = await readLines<Question>(join(data, 'queries.jsonl'));
const sample = questions.filter((_, at) => at % step === 0);
const work = await mkdtemp(join(tmpdir(), 'minicode-retrieval-'));
const home = join(work, 'home');

try {
  await buildHostFolder(join(work, 'folder'));
  for (const { id, text } of documents) {
    await Bun.write(join(work, 'documents', `${id}.txt`), text);
  }
  const rows = [await measure('Keywords', {}, questions)];
  const baseUrl = values.models;
  if (baseUrl) {
    const embedding = { baseUrl, model: 'all-MiniLM-L6-v2' };
    const rerank = { baseUrl, model: 'ms-marco-MiniLM-L6-v2' };
    rows.push(await measure('Fused', { embedding }, questions));
    rows.push(await measure('Fused, reranked', { embedding, rerank }, sample));
  }
  const sets = [questions, sample].map((set) => `${set.length} queries`);
  console.log(formatTable([`nDCG@${DEPTH}`, ...sets], rows));
} finally {
  await rm(work, { recursive: true, force: true });
}

/** A row of the table: the means over all questions and over the sample. */
async function measure(
  stage: string,
  settings: object,
  asked: readonly Question[],
): Promise<string[]> {
  await Bun.write(join(home, 'config.json'), JSON.stringify(settings));
  await kb('add', 'documents');
  const scores = new Map<Question, number>();
  const queue = asked.values();
  const drain = async (): Promise<void> => {
    for (const question of queue) scores.set(question, await score(question));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, drain));
  const means = [questions, sample].map((set) => {
    if (set.length > scores.size) return '-';
    const sum = set.reduce((total, one) => total + (scores.get(one) ?? 0), 0);
    return (sum / set.length).toFixed(3);
  });
  console.error(`${stage}: ${means.join(', ')}`);
  return [stage, ...means];
}

async function score({ text, relevant }: Question): Promise<number> {
  const found = await kb('search', '--json', `--limit=${DEPTH}`, '--', text);
  const hits: { file: string }[] = JSON.parse(found);
  const ids = hits.map(({ file }) => Number(basename(file, '.txt')));
  return ndcg(ids, new Set(relevant));
}

async function kb(...args: string[]): Promise<string> {
  const child = Bun.spawn([join(work, 'folder/minicode'), 'kb', ...args], {
    cwd: work,
    env: { HOME: home, MINICODE_HOME: home },
    stderr: 'pipe',
  });
  const [out, notices, code] = await Promise.all([
    child.stdout.text(),
    child.stderr.text(),
    child.exited,
  ]);
  // A search that fell back to an earlier stage says so, and must not count.
  if (code !== 0 || (args[0] === 'search' && notices)) {
    throw new Error(`kb ${args.join(' ')}: ${notices}`);
  }
  return out;
}

async function readLines<T>(path: string): Promise<T[]> {
  return Bun.JSONL.parse(await Bun.file(path).text()) as T[];
}
