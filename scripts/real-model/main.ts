import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { makeTempDir } from '../../src/platform/temp.ts';
import { pickByName, runScript, withCompiledOffline } from '../bench/launch.ts';
import { ROOT } from '../root.ts';
import { attempt, type Outcome, type Setting } from './attempt.ts';
import { startForcingProxy } from './forcing-proxy.ts';
import { JOBS, type Job } from './jobs.ts';
import {
  findLlamaFiles,
  type LlamaFiles,
  startLlamaServer,
} from './llama-server.ts';
import { testStick } from './stick.ts';

const TRANSCRIPTS = join(ROOT, '.cache/real-model');

async function attemptAll(
  title: string,
  jobs: readonly Job[],
  setting: Setting,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  console.log(`\n${title}`);
  for (const job of jobs) {
    const outcome = await attempt(job, setting);
    const { solved, calls, stop, seconds } = outcome;
    console.log(
      `  ${job.name}: ${solved ? 'solved' : 'not solved'}; calls: ${calls.join(', ') || 'none'}; ${stop} after ${seconds} s`,
    );
    outcomes.push(outcome);
  }
  return outcomes;
}

async function testModel(
  executable: string,
  files: LlamaFiles,
  jobs: readonly Job[],
): Promise<number> {
  rmSync(TRANSCRIPTS, { recursive: true, force: true });
  mkdirSync(TRANSCRIPTS, { recursive: true });
  console.log(`Loading ${basename(files.model)}`);
  const log = join(TRANSCRIPTS, 'llama-server.log');
  await using server = await startLlamaServer(files, log);
  const shared = {
    executable,
    apiKey: server.key,
    scratch: makeTempDir('model'),
  };

  let outcomes = await attemptAll('By itself', jobs, {
    ...shared,
    origin: server.origin,
    transcripts: TRANSCRIPTS,
  });
  if (outcomes.every(({ calls }) => calls.length === 0)) {
    using proxy = startForcingProxy(server.origin);
    outcomes = await attemptAll('Forced with tool_choice', jobs, {
      ...shared,
      origin: proxy.url.origin,
      transcripts: join(TRANSCRIPTS, 'forced'),
    });
  }

  const ran = outcomes.filter((outcome) => outcome.ran).length;
  console.log(`\nTranscripts: ${TRANSCRIPTS}`);
  console.log(
    `${ran > 0 ? 'PASS' : 'FAIL'}: a call by the model ran in ${ran} of ${jobs.length} jobs.`,
  );
  return ran > 0 ? 0 : 1;
}

await runScript(() => {
  const { values, positionals } = parseArgs({
    options: { model: { type: 'string' }, stick: { type: 'boolean' } },
    allowPositionals: true,
  });
  const jobs = pickByName(JOBS, positionals);
  const files = findLlamaFiles(values.model);
  return withCompiledOffline((executable) =>
    values.stick
      ? testStick(executable, files)
      : testModel(executable, files, jobs),
  );
});
