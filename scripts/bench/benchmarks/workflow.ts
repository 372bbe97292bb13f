import { join } from 'node:path';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';

const STEPS = 1000;

export const workflow: Benchmark = {
  name: 'workflow',
  title: 'A workflow step, ms',
  rounds: 5,
  target: atMost(2),
  alone: true,
  measure: async (agent) =>
    ((await timeRun(agent, STEPS + 1)) - (await timeRun(agent, 1))) / STEPS,
};

/** Each step is checked, logged and shown, and calls a tool that does nothing. */
async function timeRun(agent: Agent, count: number): Promise<number> {
  const steps = Array.from({ length: count }, (_, index) => ({
    id: `s${index}`,
    type: 'tool',
    tool: 'Think',
    args: { thought: `Step $\{{ ${index} + 1 }}` },
  }));
  const cwd = join(agent.home, 'workflow');
  await Bun.write(join(cwd, 'w.yaml'), JSON.stringify({ name: 'w', steps }));
  const [executable = ''] = agent.launch('').argv;
  const start = performance.now();
  const { stdout } = Bun.spawnSync(
    [executable, 'workflow', 'run', 'w.yaml', '--json'],
    {
      cwd,
      env: { HOME: agent.home, MINICODE_HOME: agent.home },
    },
  );
  const ms = performance.now() - start;
  const report = JSON.parse(stdout.toString());
  if (!report.steps?.[`s${count - 1}`]?.ok)
    throw new Error(`The workflow did not finish: ${report.error}`);
  return ms;
}
