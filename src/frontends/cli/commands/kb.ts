import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { Models } from '../../../app/models.ts';
import { UsageError } from '../../../platform/errors.ts';
import { createHttpClient } from '../../../platform/http.ts';
import { realPath, shortPath } from '../../../platform/paths.ts';
import { writeErr, writeOut } from '../../../platform/stdio.ts';
import { plural } from '../../../protocol/words.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { KnowledgeBase } from '../../../services/knowledge/base.ts';
import {
  formatCitation,
  searchKnowledge,
} from '../../../services/knowledge/search.ts';
import type { Ask } from '../../../services/knowledge/stages.ts';
import { printJson } from '../../print/output.ts';

const DEFAULT_LIMIT = 10;
const PROGRESS_MS = 1000;

interface Flags {
  json?: boolean;
  enrich?: boolean;
  expand?: boolean;
  hyde?: boolean;
  rerank?: boolean;
  limit?: number;
}

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description('list the indexed files')
    .option('--json', 'print JSON')
    .action(list);
  command
    .command('add <paths...>')
    .description('index files and folders, or bring them up to date')
    .option('--enrich', 'have the model describe each chunk')
    .option('--json', 'print JSON')
    .action(add);
  command
    .command('remove <paths...>')
    .description('take files and folders out of the index')
    .option('--json', 'print JSON')
    .action(remove);
  command
    .command('search <query...>')
    .description('print the passages that match best')
    .option('--limit <n>', `how many (default: ${DEFAULT_LIMIT})`, parseLimit)
    .option('--expand', 'have the model rephrase the query')
    .option('--hyde', 'search with an answer that the model imagines')
    .option('--rerank', 'use the rerank endpoint, as is the default')
    .option('--no-rerank', 'leave out the rerank endpoint')
    .option('--json', 'print JSON')
    .action(search);
}

function parseLimit(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 999999.');
}

async function open(): Promise<KnowledgeBase> {
  const config = await loadConfig();
  for (const { problems = [] } of config.layers) problems.forEach(writeErr);
  const http = createHttpClient(config.httpOptions());
  return new KnowledgeBase(config, http, writeErr);
}

/** The chat model, which is chosen only if a stage asks it something. */
function chatModel({ config, http }: KnowledgeBase): {
  ask: Ask;
} & AsyncDisposable {
  const start = async (): Promise<{ models: Models; ask: Ask }> => {
    const { Models } = await import('../../../app/models.ts');
    const { askerOf } = await import('../../../services/knowledge/ask.ts');
    const models = new Models(config, http);
    return { models, ask: askerOf(await models.choose(process.cwd())) };
  };
  let started: ReturnType<typeof start> | undefined;
  return {
    async ask(prompt) {
      started ??= start();
      return (await started).ask(prompt);
    },
    async [Symbol.asyncDispose]() {
      await (await started?.catch(() => undefined))?.models.close();
    },
  };
}

async function add(paths: string[], flags: Flags): Promise<void> {
  const { Indexer, rootsOf } = await import(
    '../../../services/knowledge/add.ts'
  );
  const roots = rootsOf(paths);
  using base = await open();
  await using model = chatModel(base);
  const index = await base.writable();
  const enrich =
    flags.enrich ?? base.config.get((all) => all.knowledge?.enrich);
  const added = await new Indexer(index, base.config, {
    ask: enrich ? model.ask : undefined,
    onProgress: progress('Files'),
    onSkip: (path, reason) => writeErr(`Skipped ${shown(path)}: ${reason}`),
    onNotice: writeErr,
  }).add(roots);
  const counts = Object.entries(added).map(([what, n]) => `${n} ${what}`);
  if (flags.json) printJson(added);
  else writeOut(`${counts.join(', ')}.`);
  await index.embedMissing({ onProgress: progress('Embedding') });
}

/** Prints the first step, the last, and one a second between them. */
function progress(label: string): (done: number, total: number) => void {
  let last = -Infinity;
  return (done, total) => {
    const early = performance.now() - last < PROGRESS_MS;
    if (total === 0 || (early && done < total)) return;
    last = performance.now();
    writeErr(`${label}: ${done} of ${total}`);
  };
}

async function list({ json }: Flags): Promise<void> {
  using base = await open();
  const files = await base.list();
  if (json) return printJson(files);
  if (files.length === 0)
    writeErr('Nothing is indexed. Try: minicode kb add .');
  for (const { file, chunks, shipped } of files) {
    const size = plural(chunks, 'chunk');
    writeOut(`${shown(file)} (${size}${shipped ? ', shipped' : ''})`);
  }
}

async function remove(paths: string[], { json }: Flags): Promise<void> {
  if (paths.includes('')) throw new UsageError('A path cannot be empty.');
  using base = await open();
  const files = await base.remove(paths.map((one) => realPath(resolve(one))));
  if (json) return printJson(files);
  for (const file of files) writeOut(`Removed ${shown(file)}`);
}

async function search(words: string[], flags: Flags): Promise<void> {
  const query = words.join(' ').trim();
  if (!query) throw new UsageError('The query is empty.');
  using base = await open();
  await using model = chatModel(base);
  const hits = await searchKnowledge(base, query, {
    ...flags,
    limit: flags.limit ?? DEFAULT_LIMIT,
    ask: model.ask,
  });
  if (flags.json) return printJson(hits);
  if (hits.length === 0) return writeErr('Nothing found.');
  writeOut(
    hits.map((hit) => formatCitation(hit, shown(hit.file))).join('\n\n'),
  );
}

function shown(path: string): string {
  return shortPath(path, process.cwd());
}
