import { join } from 'node:path';
import { writeFileSafely } from '../../src/platform/safe-write.ts';
import { formatTable } from '../bench/table.ts';
import type { Run } from './agents/agent.ts';
import { costOf, type Tokens } from './meter.ts';

const VERSION = 1;

export interface Result extends Run {
  task: string;
  passed: boolean;
  exitCode: number;
  seconds: number;
  replies: Tokens[];
}

/** Results compare only where these are the same. */
export interface Conditions {
  agent: string;
  model: string;
  budget: number;
  maxReplies: number;
  maxOutputTokens: number;
}

export interface Totals extends Tokens {
  passed: number;
  /** Tasks that failed though the agent exited with 0. */
  falseSuccesses: number;
  replies: number;
  calls: number;
  malformed: number;
  cost: number;
  seconds: number;
}

const COLUMNS: Readonly<Record<keyof Totals, string>> = {
  passed: 'Passed',
  falseSuccesses: 'Failed, exit 0',
  replies: 'Replies',
  calls: 'Calls',
  malformed: 'Malformed',
  input: 'Tokens in',
  cached: 'Cached',
  output: 'Tokens out',
  cost: 'Cost',
  seconds: 'Seconds',
};

/** What an earlier run, which may have been stopped, has left in `out`. */
export async function loadResults(
  out: string,
  conditions: Conditions,
): Promise<Result[]> {
  const file = Bun.file(join(out, 'results.json'));
  if (!(await file.exists())) return [];
  const saved = await file.json();
  if (Bun.deepMatch({ version: VERSION, ...conditions }, saved))
    return saved.results;
  throw new Error(
    `${out} holds a run under other conditions. Remove it, or name another folder with --out.`,
  );
}

export async function saveResults(
  out: string,
  conditions: Conditions,
  results: readonly Result[],
): Promise<void> {
  const totals = totalsOf(results);
  const report = { version: VERSION, ...conditions, totals, results };
  await writeFileSafely(
    join(out, 'results.json'),
    Buffer.from(JSON.stringify(report, null, 2)),
  );
}

function totalsOf(results: readonly Result[]): Totals {
  const replies = results.flatMap((result) => result.replies);
  return {
    passed: results.filter((result) => result.passed).length,
    falseSuccesses: results.filter((one) => !one.passed && one.exitCode === 0)
      .length,
    replies: replies.length,
    calls: sum(results, 'calls'),
    malformed: sum(results, 'malformed'),
    input: sum(replies, 'input'),
    cached: sum(replies, 'cached'),
    output: sum(replies, 'output'),
    cost: costOf(replies),
    seconds: sum(results, 'seconds'),
  };
}

export function formatResults(results: readonly Result[]): string {
  return formatTable(
    ['Task', ...Object.values(COLUMNS)],
    [
      ...results.map((result) => row(result.task, [result])),
      row(`all ${results.length}`, results),
    ],
  );
}

function row(title: string, results: readonly Result[]): string[] {
  const totals = totalsOf(results);
  const keys = Object.keys(COLUMNS) as (keyof Totals)[];
  return [title, ...keys.map((key) => totals[key].toLocaleString('en-US'))];
}

function sum<Key extends string>(
  items: readonly Record<Key, number>[],
  key: Key,
): number {
  return items.reduce((total, item) => total + item[key], 0);
}
