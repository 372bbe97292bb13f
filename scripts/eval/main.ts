import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createHttpClient } from '../../src/platform/http.ts';
import { makeTempDir } from '../../src/platform/temp.ts';
import { type Config, loadConfig } from '../../src/services/config/index.ts';
import { compiled, runScript, withCompiledOffline } from '../bench/launch.ts';
import {
  findLlamaFiles,
  startLlamaServer,
} from '../real-model/llama-server.ts';
import type { Terms } from './agents/agent.ts';
import { aider } from './agents/aider.ts';
import { minicode } from './agents/minicode.ts';
import { pi } from './agents/pi.ts';
import { checkMachine } from './checks.ts';
import { attempt, type Worker } from './evaluate.ts';
import { Meter } from './meter.ts';
import { type Options, readOptions } from './options.ts';
import { formatResults, loadResults, saveResults } from './results.ts';

async function createWorker(
  executable: string,
  config: Config,
  options: Options,
  slot: number,
  meters: AsyncDisposableStack,
): Promise<Worker> {
  const endpoint = config.endpoint();
  const upstream = {
    baseUrl: endpoint.baseUrl,
    http: createHttpClient(config.httpOptions()),
    slot: options.gguf ? slot : undefined,
  };
  const meter = meters.use(new Meter(upstream, options));
  const scratch = makeTempDir('eval');
  const terms: Terms = {
    ...options,
    endpoint: { ...endpoint, baseUrl: meter.baseUrl },
    scratch,
    home: join(scratch, 'home'),
    project: join(scratch, 'project'),
  };
  mkdirSync(terms.home);
  const agents = { aider, pi, minicode: () => minicode(executable, terms) };
  const agent = await agents[options.agent](terms);
  return { agent, meter, project: terms.project };
}

async function score(
  executable: string,
  config: Config,
  options: Options,
): Promise<number> {
  await checkMachine();
  const { tasks, jobs, budget, maxReplies, maxOutputTokens, out } = options;
  await using meters = new AsyncDisposableStack();
  const workers: Worker[] = [];
  for (let slot = 0; slot < jobs; slot++)
    workers.push(await createWorker(executable, config, options, slot, meters));
  const agent = workers[0]?.agent.name ?? '';
  const model = options.gguf ? basename(options.gguf) : config.endpoint().model;
  const conditions = { agent, model, budget, maxReplies, maxOutputTokens };
  const results = await loadResults(out, conditions);
  const left = tasks
    .filter(({ name }) => !results.some(({ task }) => task === name))
    .values();
  // The tasks that are running end first, or they would be saved as failures.
  const ends = await Promise.allSettled(
    workers.map(async (worker) => {
      for (const task of left) {
        const result = await attempt(worker, task, out);
        results.push(result);
        await saveResults(out, conditions, results);
        console.error(`${task.name}: ${result.passed ? 'passed' : 'failed'}`);
      }
    }),
  );
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
  const shown = tasks.flatMap(({ name }) =>
    results.filter(({ task }) => task === name),
  );
  console.log(`${agent} with ${model}\n\n${formatResults(shown)}`);
  console.log(`\nresults.json and the transcripts are in ${out}`);
  return 0;
}

async function scoreConfigured(options: Options): Promise<number> {
  const config = await loadConfig();
  // Says what is missing before the build, not after it.
  config.endpoint();
  return score(await compiled(), config, options);
}

function scoreFile(options: Options): Promise<number> {
  const files = findLlamaFiles(options.gguf);
  return withCompiledOffline(async (executable) => {
    mkdirSync(options.out, { recursive: true });
    const log = join(options.out, 'llama-server.log');
    await using server = await startLlamaServer(files, log, options.jobs);
    // No agent is told what the server or the model is.
    const config = await loadConfig(
      { baseUrl: `${server.origin}/v1`, apiKey: server.key, model: 'local' },
      { env: { PATH: process.env.PATH }, readFiles: false },
    );
    return await score(executable, config, options);
  });
}

await runScript(async () => {
  const options = await readOptions();
  return options.gguf ? scoreFile(options) : scoreConfigured(options);
});
