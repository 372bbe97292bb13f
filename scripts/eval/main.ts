import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { makeTempDir } from '../../src/platform/temp.ts';
import { type Config, loadConfig } from '../../src/services/config/index.ts';
import { compiled, runScript, withCompiledOffline } from '../bench/launch.ts';
import {
  findLlamaFiles,
  startLlamaServer,
} from '../real-model/llama-server.ts';
import type { Terms } from './agents/agent.ts';
import { minicode } from './agents/minicode.ts';
import { pi } from './agents/pi.ts';
import { checkMachine } from './checks.ts';
import { evaluate } from './evaluate.ts';
import { type Options, readOptions } from './options.ts';
import { formatResults } from './results.ts';

async function score(
  executable: string,
  config: Config,
  { agent: name, tasks, maxReplies, maxOutputTokens, out }: Options,
): Promise<number> {
  await checkMachine();
  const scratch = makeTempDir('eval');
  const terms: Terms = {
    endpoint: config.endpoint(),
    scratch,
    home: join(scratch, 'home'),
    project: join(scratch, 'project'),
    maxReplies,
    maxOutputTokens,
  };
  const agent = await (name === 'pi'
    ? pi(terms)
    : minicode(executable, terms, config.httpOptions()));
  const results = await evaluate(agent, tasks, terms, out);
  console.log(`${agent.name} with ${terms.endpoint.model}\n`);
  console.log(formatResults(results));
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
    await using server = await startLlamaServer(files, log);
    const config = await loadConfig(
      {
        provider: 'llamacpp',
        baseUrl: `${server.origin}/v1`,
        apiKey: server.key,
        model: basename(files.model),
      },
      { env: { PATH: process.env.PATH }, readFiles: false },
    );
    return await score(executable, config, options);
  });
}

await runScript(() => {
  const options = readOptions();
  return options.gguf ? scoreFile(options) : scoreConfigured(options);
});
