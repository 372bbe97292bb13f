import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { startModel } from '../model.ts';

const STEPS = 2000;
const EARLY = [500, 1000] as const;
const LATE = [1500, 2000] as const;

interface Sample {
  at: number;
  residentMiB: number;
}

const shared = {
  rounds: 1,
  alone: true,
  obstacle: () => (process.platform === 'linux' ? undefined : 'it needs /proc'),
};

export const longRunTime: Benchmark = {
  ...shared,
  name: 'long-run-time',
  title: 'Steps 1,500–2,000 of a turn against steps 500–1,000, % of the time',
  target: atMost(125),
  async measure(agent) {
    const samples = await runLong(agent);
    const span = ([from, to]: readonly [number, number]): number =>
      (samples[to]?.at ?? Number.NaN) - (samples[from]?.at ?? 0);
    return (100 * span(LATE)) / span(EARLY);
  },
};

export const longRunMemory: Benchmark = {
  ...shared,
  name: 'long-run-memory',
  title: 'The same steps, % of the peak memory',
  target: atMost(115),
  async measure(agent) {
    const samples = await runLong(agent);
    const peak = (range: readonly [number, number]): number =>
      Math.max(
        ...samples.slice(...range).map(({ residentMiB }) => residentMiB),
      );
    return (100 * peak(LATE)) / peak(EARLY);
  },
};

/** One turn in a 32k window, in which each step reads 4 KB. */
async function runLong(agent: Agent): Promise<Sample[]> {
  const cwd = join(agent.home, 'long');
  const lines = Array.from(
    { length: STEPS + 100 },
    (_, n) => `This is line ${n} of the long file.`,
  );
  await Bun.write(join(cwd, 'long.txt'), lines.join('\n'));
  const samples: Sample[] = [];
  using model = startModel(({ tools }) => {
    model.requests.length = 0;
    if (tools.length === 0) return 'A summary.';
    const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
    const residentMiB = Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) / 1024;
    const offset = samples.push({ at: performance.now(), residentMiB });
    const input = { file_path: 'long.txt', offset, limit: 100 };
    return offset > STEPS ? 'Done.' : { calls: [{ name: 'Read', input }] };
  });
  const { argv, env } = agent.launch(model.url);
  const child: Bun.Subprocess = Bun.spawn(
    [...argv, '--max-turns', `${2 * STEPS}`, 'Read it all.'],
    {
      cwd,
      env: { HOME: agent.home, MINICODE_CONTEXT_WINDOW: '32768', ...env },
      stdout: 'ignore',
    },
  );
  if ((await child.exited) !== 0) throw new Error('The long run failed.');
  return samples;
}
