import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { textOf } from '../../src/protocol/message.ts';
import type { Report } from '../../src/protocol/report.ts';
import type { Job } from './jobs.ts';
import { parseTranscript } from './transcript.ts';

const MAX_TURNS = 5;
const TIME_LIMIT_MS = 600_000;
/** Tool calls are on trial here, and a model that is taken for small makes none. */
const CONFIG = {
  model: 'local',
  smallModel: false,
  temperature: 0,
  maxOutputTokens: 300,
};

export interface Setting {
  executable: string;
  origin: string;
  apiKey: string;
  /** The same for every job, so that the server can reuse the prompt. */
  scratch: string;
  /** The folder that transcripts are saved in. */
  transcripts: string;
}

export interface Outcome {
  /** Tool names, in order. */
  calls: string[];
  /** Whether a call brought back the job's proof. */
  ran: boolean;
  solved: boolean;
  stop: Report['stop_reason'];
  seconds: number;
}

export async function attempt(job: Job, setting: Setting): Promise<Outcome> {
  const project = join(setting.scratch, 'project');
  rmSync(project, { recursive: true, force: true });
  for (const [name, text] of Object.entries(job.files)) {
    await Bun.write(join(project, name), text);
  }
  const start = performance.now();
  const transcript = await runMinicode(job.prompt, project, setting);
  const seconds = Math.round((performance.now() - start) / 1000);
  await Bun.write(join(setting.transcripts, `${job.name}.jsonl`), transcript);

  const { messages, report } = parseTranscript(transcript);
  const results = messages.filter((message) => message.role === 'tool');
  return {
    calls: results.map(({ name, isError }) =>
      isError ? `${name} (failed)` : name,
    ),
    ran: results.some((result) => job.proof.test(textOf(result))),
    solved: job.isSolved(report.result, project),
    stop: report.stop_reason,
    seconds,
  };
}

async function runMinicode(
  prompt: string,
  project: string,
  { executable, origin, apiKey, scratch }: Setting,
): Promise<string> {
  const home = join(scratch, 'home');
  const config = { ...CONFIG, apiKey, baseUrl: `${origin}/v1` };
  await Bun.write(join(home, 'config.json'), JSON.stringify(config));
  const options = ['--output-format=stream-json', `--max-turns=${MAX_TURNS}`];
  return Bun.spawn([executable, '-p', ...options, prompt], {
    cwd: project,
    env: { PATH: process.env.PATH, HOME: home, MINICODE_HOME: home },
    timeout: TIME_LIMIT_MS,
  }).stdout.text();
}
