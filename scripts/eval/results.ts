import { formatTable } from '../bench/table.ts';
import type { Run, Tokens } from './agents/agent.ts';

export interface Result extends Omit<Run, 'transcript'> {
  task: string;
  passed: boolean;
  seconds: number;
}

export interface Totals extends Tokens {
  passed: number;
  replies: number;
  calls: number;
  malformed: number;
  seconds: number;
}

const COLUMNS: Readonly<Record<keyof Totals, string>> = {
  passed: 'Passed',
  replies: 'Replies',
  calls: 'Calls',
  malformed: 'Malformed',
  input: 'Tokens in',
  cached: 'Cached',
  output: 'Tokens out',
  seconds: 'Seconds',
};

export function totalsOf(results: readonly Result[]): Totals {
  const replies = results.flatMap((result) => result.replies);
  return {
    passed: results.filter((result) => result.passed).length,
    replies: replies.length,
    calls: sum(results, 'calls'),
    malformed: sum(results, 'malformed'),
    input: sum(replies, 'input'),
    cached: sum(replies, 'cached'),
    output: sum(replies, 'output'),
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
