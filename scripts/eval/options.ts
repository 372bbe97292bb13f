import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { pickByName } from '../bench/launch.ts';
import { ROOT } from '../root.ts';
import type { Task } from './task.ts';
import { TASKS } from './tasks/index.ts';

export interface Options {
  agent: 'minicode' | 'pi';
  tasks: readonly Task[];
  /** A model file to serve, instead of the configured endpoint. */
  gguf?: string;
  maxReplies: number;
  maxOutputTokens: number;
  out: string;
}

export function readOptions(): Options {
  const { values, positionals } = parseArgs({
    options: {
      agent: { type: 'string', default: 'minicode' },
      gguf: { type: 'string' },
      replies: { type: 'string', default: '12' },
      'output-tokens': { type: 'string', default: '4096' },
      out: { type: 'string' },
    },
    allowPositionals: true,
  });
  const { agent, gguf } = values;
  if (agent !== 'minicode' && agent !== 'pi') {
    throw new Error('--agent is minicode or pi.');
  }
  if (agent === 'pi' && !gguf) {
    throw new Error(
      'pi runs only with no network, so its server must be started beside it: add --gguf FILE.',
    );
  }
  return {
    agent,
    gguf,
    tasks: pickByName(TASKS, positionals),
    maxReplies: count('--replies', values.replies),
    maxOutputTokens: count('--output-tokens', values['output-tokens']),
    out: resolve(values.out ?? join(ROOT, '.cache/eval', agent)),
  };
}

function count(option: string, given: string): number {
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw new Error(`${option} takes a whole number above 0.`);
}
