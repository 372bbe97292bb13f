import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { pickByName } from '../bench/launch.ts';
import { ROOT } from '../root.ts';
import type { Limits } from './meter.ts';
import { readSuite } from './suite.ts';
import type { Task } from './task.ts';
import { TASKS } from './tasks/index.ts';
import { packageTasks } from './tasks/packages.ts';

const AGENTS = ['minicode', 'aider', 'pi'] as const;

export interface Options extends Limits {
  agent: (typeof AGENTS)[number];
  tasks: readonly Task[];
  /** A model file to serve, instead of the configured endpoint. */
  gguf?: string;
  /** How many tasks run at once. */
  jobs: number;
  maxOutputTokens: number;
  out: string;
}

export async function readOptions(): Promise<Options> {
  const { values, positionals } = parseArgs({
    options: {
      agent: { type: 'string', default: 'minicode' },
      tasks: { type: 'string' },
      gguf: { type: 'string' },
      budget: { type: 'string', default: '5500' },
      jobs: { type: 'string', default: '1' },
      replies: { type: 'string', default: '50' },
      'output-tokens': { type: 'string', default: '4096' },
      out: { type: 'string' },
    },
    allowPositionals: true,
  });
  const { gguf, tasks } = values;
  const agent = AGENTS.find((name) => name === values.agent);
  if (!agent) throw new Error(`--agent is one of ${AGENTS.join(', ')}.`);
  if (agent !== 'minicode' && !gguf) {
    throw new Error(
      `${agent} runs only with no network, so its server must be started beside it: add --gguf FILE.`,
    );
  }
  const folder = [agent, gguf, tasks]
    .flatMap((name) => (name ? basename(name).replace(/\.\w+$/, '') : []))
    .join('-');
  return {
    agent,
    gguf,
    tasks: pickByName(await suiteNamed(tasks), positionals),
    budget: count('--budget', values.budget),
    jobs: count('--jobs', values.jobs),
    maxReplies: count('--replies', values.replies),
    maxOutputTokens: count('--output-tokens', values['output-tokens']),
    out: resolve(values.out ?? join(ROOT, '.cache/eval', folder)),
  };
}

function suiteNamed(name: string | undefined): Promise<readonly Task[]> {
  if (name === 'packages') return packageTasks();
  return name ? readSuite(name) : Promise.resolve(TASKS);
}

function count(option: string, given: string): number {
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw new Error(`${option} takes a whole number above 0.`);
}
