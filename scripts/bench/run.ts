import { join } from 'node:path';
import type { Agent } from './agent.ts';
import {
  type Call,
  type ModelRequest,
  type Reply,
  startModel,
} from './model.ts';

const ANSWER = 'The scripted answer.';
const TIME_LIMIT_MS = 60_000;

export interface Scenario {
  /** Commands that the model runs, one a reply, before it answers. */
  commands?: readonly string[];
  /** Calls of other tools, which come after the commands. */
  calls?: readonly Call[];
  /** Files in the project. */
  files?: Record<string, string>;
  /** A command line that the agent's own is appended to. */
  wrapper?: readonly string[];
}

export interface Run {
  /** From spawn to exit. */
  ms: number;
  /** `at` is the time of arrival, by `performance.now()`. */
  requests: (ModelRequest & { at: number })[];
}

/** One prompt against an instant model. Throws unless the answer is printed. */
export async function runAgent(
  agent: Agent,
  { commands = [], calls = [], files = {}, wrapper = [] }: Scenario = {},
): Promise<Run> {
  const replies: Reply[] = [
    ...commands.map((command) => ({ calls: [agent.shellCall(command)] })),
    ...calls.map((call) => ({ calls: [call] })),
    ANSWER,
  ];
  const requests: Run['requests'] = [];
  using model = startModel((request, index) => {
    requests.push({ ...request, at: performance.now() });
    return replies[index];
  });
  const launch = agent.launch(model.url);
  const project = join(agent.home, 'project');
  await writeFiles(agent.home, launch.files ?? {});
  await writeFiles(project, { 'README.md': '# A project\n', ...files });

  const start = performance.now();
  const child = Bun.spawn([...wrapper, ...launch.argv, 'Do the task.'], {
    cwd: project,
    env: { PATH: '/usr/bin:/bin', HOME: agent.home, ...launch.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIME_LIMIT_MS,
  });
  const output = Promise.all([child.stdout.text(), child.stderr.text()]);
  const code = await child.exited;
  const ms = performance.now() - start;

  const [stdout, stderr] = await output;
  if (code !== 0 || !stdout.includes(ANSWER)) {
    throw new Error(`${agent.name} failed (exit ${code}):\n${stdout}${stderr}`);
  }
  return { ms, requests };
}

export async function writeFiles(
  dir: string,
  files: Record<string, string>,
): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await Bun.write(join(dir, name), text);
  }
}
