import type { Worker } from '../../eval/evaluate.ts';
import { layOut, type Task } from '../../eval/task.ts';
import type { Workspace } from './contender.ts';

const POLL_MS = 5;
const PROJECT: Task = {
  name: 'question',
  prompt: '',
  files: { 'README.md': '# Atlas\n' },
  committed: true,
  checks: [],
  solution: {},
};
/** About 800 tokens, which make the conversation that is resumed. */
const NOTES = Array.from(
  { length: 40 },
  (_, n) =>
    `Warehouse ${n + 1} holds ${(n * 37) % 101} crates, and opens on weekdays.`,
).join('\n');

const question = (country: string): string =>
  `What is the capital of ${country}? Answer in one word.`;
const REMEMBER = `${NOTES}\n\nKeep these notes in mind, and just answer OK.`;

/** Seconds to the first word. Nothing was running before any of these starts. */
export interface Starts {
  first: number;
  second: number;
  resumed: number;
}

/** Runs one prompt to its end, and resolves to the seconds until its first word. */
type Start = (prompt: string, resume: boolean) => Promise<number>;

async function timeStarts(project: string, start: Start): Promise<Starts> {
  await layOut(PROJECT, project);
  const first = await start(question('France'), false);
  const second = await start(question('Spain'), false);
  await start(REMEMBER, true);
  return { first, second, resumed: await start(question('Italy'), true) };
}

/** The word counts when the server sends it, so the agent's own delay in showing it is free. */
async function firstToken(
  { agent, meter, project }: Worker,
  prompt: string,
  options: readonly string[] = [],
): Promise<number> {
  const spent = meter.start();
  const child = Bun.spawn([...agent.command(prompt), ...options], {
    cwd: project,
    env: agent.env,
    stdout: 'ignore',
    stderr: 'ignore',
  });
  spent.onabort = () => child.kill();
  while (!meter.replies.some(({ output }) => output > 0)) {
    if (child.exitCode !== null || child.signalCode)
      throw new Error(`${agent.name} ended with no word from the model.`);
    await Bun.sleep(POLL_MS);
  }
  const at = performance.now();
  await child.exited;
  return at;
}

/** For an agent that needs a server started for it. */
export function timeServedStarts(
  workspace: Workspace,
  resumeOption: string,
): Promise<Starts> {
  return timeStarts(workspace.project, async (prompt, resume) => {
    const began = performance.now();
    await using worker = await workspace.serve();
    const at = await firstToken(worker, prompt, resume ? [resumeOption] : []);
    return (at - began) / 1000;
  });
}

/** For a green folder that runs the model itself. */
export function timeStickStarts(
  executable: string,
  { project, home }: Workspace,
): Promise<Starts> {
  return timeStarts(project, async (prompt, resume) => {
    const began = performance.now();
    const options = ['--output-format=stream-json', ...(resume ? ['-c'] : [])];
    const child = Bun.spawn([executable, '-p', prompt, ...options], {
      cwd: project,
      env: { PATH: process.env.PATH, HOME: home },
      stderr: 'ignore',
    });
    let output = '';
    let at: number | undefined;
    for await (const text of child.stdout.pipeThrough(
      new TextDecoderStream(),
    )) {
      output += text;
      if (/"kind":"(text|reasoning)"/.test(output)) at ??= performance.now();
    }
    await child.exited;
    if (!at)
      throw new Error(`minicode ended with no word: ${output.slice(-500)}`);
    return (at - began) / 1000;
  });
}

/** Seconds to the first word where the server has just answered the same agent. */
export async function timeRunningServer(worker: Worker): Promise<number> {
  await layOut(PROJECT, worker.project);
  await firstToken(worker, question('France'));
  const began = performance.now();
  return ((await firstToken(worker, question('Spain'))) - began) / 1000;
}
