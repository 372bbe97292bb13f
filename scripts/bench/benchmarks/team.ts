import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { type Reply, startModel } from '../model.ts';

const MEMBERS = 6;

export const team: Benchmark = {
  name: 'team',
  title: 'Peak memory that six members add, MiB',
  rounds: 5,
  alone: true,
  target: atMost(30),
  obstacle: () => (process.platform === 'linux' ? undefined : 'it needs /proc'),
  measure,
};

/** From the lead's first request to its last. Each member reads a file and answers. */
async function measure(agent: Agent): Promise<number> {
  const cwd = join(agent.home, 'team');
  await Bun.write(join(cwd, 'notes.txt'), 'A line of notes.\n'.repeat(200));
  const tasks = Array.from({ length: MEMBERS }, () => 'Read the notes.');
  const lead = [
    call('TeamCreate', { members: MEMBERS, tasks }),
    call('TeamWait', {}),
  ];
  const peaks: number[] = [];
  using model = startModel(({ tools, lastResult }) => {
    if (tools.includes('TeamTask'))
      return lastResult ? 'Read.' : call('Read', { file_path: 'notes.txt' });
    const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024);
    return lead.shift() ?? 'Done.';
  });
  const { argv, env } = agent.launch(model.url);
  const child: Bun.Subprocess = Bun.spawn([...argv, 'Form a team.'], {
    cwd,
    env: { HOME: agent.home, ...env },
    stdout: 'ignore',
  });
  await child.exited;
  if (!model.requests.at(-1)?.lastResult?.includes(`${MEMBERS} of ${MEMBERS}`))
    throw new Error('The team did not finish its tasks.');
  return Math.max(...peaks) - Math.min(...peaks);
}

function call(name: string, input: Record<string, unknown>): Reply {
  return { calls: [{ name, input }] };
}
