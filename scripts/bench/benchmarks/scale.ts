import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, minicode } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import {
  NEEDLE,
  writeLog,
  writeMcpConfig,
  writeSkills,
  writeTree,
} from '../large-inputs.ts';
import type { Call } from '../model.ts';
import { type Run, runAgent } from '../run.ts';
import { memory, peakOf } from './memory.ts';
import { FIRST_REQUEST_BYTES } from './request.ts';

/** A whole run on a large input, with at most one tool call. */
interface Job {
  name: string;
  title: string;
  /** Jobs with the same folder share one input, which is written once. */
  folder: string;
  write(home: string): void;
  call?: Call;
  /** What the call's result must hold. */
  result?: string;
  /** The call changes the input, so each run gets a new one. */
  changes?: boolean;
  ms: number;
  mib: number;
}

const tree = { folder: 'tree', write: writeTree };
const log = { folder: 'log', write: (home: string) => writeLog(home, 1000) };
const skills: Job = {
  name: 'skills',
  title: 'One-shot run with 200 skills',
  folder: 'skills',
  write: writeSkills,
  ms: 100,
  mib: 64,
};
const mcp: Job = {
  name: 'mcp',
  title: 'One-shot run with 500 MCP tools',
  folder: 'mcp',
  write: writeMcpConfig,
  ms: 200,
  mib: 100,
};

const JOBS: readonly Job[] = [
  {
    ...tree,
    name: 'grep',
    title: 'Grep for one line in 500,000 files',
    call: { name: 'Grep', input: { pattern: NEEDLE } },
    result: 'needle.md',
    ms: 5000,
    mib: 100,
  },
  {
    ...tree,
    name: 'grep-all',
    title: 'Grep that matches all 500,000 files',
    call: { name: 'Grep', input: { pattern: 'served' } },
    result: 'A request was served',
    ms: 5000,
    mib: 200,
  },
  {
    ...tree,
    name: 'glob',
    title: 'Glob for one of 500,000 files',
    call: { name: 'Glob', input: { pattern: '**/needle.*' } },
    result: 'needle.md',
    ms: 3000,
    mib: 150,
  },
  {
    ...tree,
    name: 'glob-all',
    title: 'Glob that matches all 500,000 files',
    call: { name: 'Glob', input: { pattern: '**/*.txt' } },
    result: '0.txt',
    ms: 3000,
    mib: 200,
  },
  {
    ...log,
    name: 'read',
    title: 'Read of the start of a 1 GB log',
    call: { name: 'Read', input: { file_path: 'large.log' } },
    result: 'A request was served',
    ms: 200,
    mib: 64,
  },
  {
    ...log,
    name: 'read-end',
    title: 'Read of the last line of a 1 GB log',
    call: {
      name: 'Read',
      input: { file_path: 'large.log', offset: 10_000_001 },
    },
    result: NEEDLE,
    ms: 2000,
    mib: 150,
  },
  {
    name: 'edit',
    title: 'Edit of a 50 MB file',
    folder: 'edit',
    write: (home) => writeLog(home, 50),
    changes: true,
    call: {
      name: 'Edit',
      input: {
        file_path: 'large.log',
        old_string: NEEDLE,
        new_string: 'Found.',
      },
    },
    result: '1 replacement',
    ms: 1000,
    mib: 300,
  },
  skills,
  mcp,
  {
    ...mcp,
    name: 'mcp-search',
    title: 'A search of 500 MCP tools',
    call: { name: 'McpTools', input: { query: 'tool_499' } },
    result: 'mcp__many__tool_499',
    ms: 500,
    mib: 100,
  },
];

export const SCALE: readonly Benchmark[] = [
  ...JOBS.flatMap((job) => [time(job), peak(job)]),
  firstRequest(skills, 12_500),
  firstRequest(mcp, 3000),
];

function time(job: Job): Benchmark {
  return {
    name: `scale-${job.name}`,
    title: `${job.title}, ms`,
    rounds: 1,
    alone: true,
    target: atMost(job.ms),
    measure: async (agent) => (await runJob(agent, job)).ms,
  };
}

function peak(job: Job): Benchmark {
  return {
    ...time(job),
    name: `scale-${job.name}-memory`,
    title: `${job.title}, peak MiB`,
    target: atMost(job.mib),
    obstacle: memory.obstacle,
    measure: (agent) => peakOf(agent, (wrapper) => runJob(agent, job, wrapper)),
  };
}

/** `room` is what the list of skills or tools may add, however long it is. */
function firstRequest(job: Job, room: number): Benchmark {
  return {
    ...time(job),
    name: `scale-${job.name}-request`,
    title: `${job.title}, first request's bytes`,
    target: atMost(FIRST_REQUEST_BYTES + room),
    measure: async (agent) =>
      (await runJob(agent, job)).requests[0]?.bytes ?? Number.NaN,
  };
}

async function runJob(
  agent: Agent,
  job: Job,
  wrapper: readonly string[] = [],
): Promise<Run> {
  const home = join(agent.home, 'scale', job.folder);
  if (job.changes || !existsSync(home)) job.write(home);
  const [executable = ''] = agent.launch('').argv;
  // A print run has nobody to approve a change.
  const flags = job.changes ? ['--permission-mode', 'auto'] : [];
  const run = await runAgent(minicode(executable, home, flags), {
    calls: job.call && [job.call],
    wrapper,
  });
  const result = run.requests.at(-1)?.lastResult;
  if (job.result && !result?.includes(job.result)) {
    throw new Error(`${job.title} gave: ${result?.slice(0, 500)}`);
  }
  return run;
}
