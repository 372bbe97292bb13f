import type { Worker } from '../../eval/evaluate.ts';
import { layOut, type Task } from '../../eval/task.ts';
import type { Workspace } from './contender.ts';

const POLL_MS = 5;
/** A peer's reply that rambles would give it more to read at the resumed start. */
const BRIEF = ['--n-predict', '24'];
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

interface Run {
  prompt: string;
  /** It goes on with the last conversation. */
  resumes?: boolean;
  /** A later run goes on with this conversation, so the reply is waited for. */
  isKept?: boolean;
  /** It only lengthens the conversation, so the server may stay up. */
  isUntimed?: boolean;
}

/** Resolves to the seconds until the first word. */
type Start = (run: Run) => Promise<number>;

async function timeStarts(project: string, start: Start): Promise<Starts> {
  await layOut(PROJECT, project);
  const first = await start({ prompt: question('France') });
  const second = await start({ prompt: question('Spain'), isKept: true });
  await start({
    prompt: REMEMBER,
    resumes: true,
    isKept: true,
    isUntimed: true,
  });
  const resumed = await start({ prompt: question('Italy'), resumes: true });
  return { first, second, resumed };
}

/** The word counts when the server sends it, so the agent's own delay in showing it is free. */
async function firstToken(
  { agent, meter, project }: Worker,
  { prompt, isKept }: Run,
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
  if (!isKept) child.kill();
  await child.exited;
  return at;
}

/** For an agent that needs a server started for it. */
export async function timeServedStarts(
  workspace: Workspace,
  resumeOption: string,
): Promise<Starts> {
  let worker: (Worker & AsyncDisposable) | undefined;
  try {
    return await timeStarts(workspace.project, async (run) => {
      if (!run.isUntimed) await worker?.[Symbol.asyncDispose]();
      const began = performance.now();
      if (!run.isUntimed || !worker) worker = await workspace.serve(BRIEF);
      const at = await firstToken(
        worker,
        run,
        run.resumes ? [resumeOption] : [],
      );
      return (at - began) / 1000;
    });
  } finally {
    await worker?.[Symbol.asyncDispose]();
  }
}

/** For a green folder that runs the model itself. */
export function timeStickStarts(
  executable: string,
  { project, home }: Workspace,
): Promise<Starts> {
  return timeStarts(project, async ({ prompt, resumes }) => {
    const began = performance.now();
    const options = ['--output-format=stream-json', ...(resumes ? ['-c'] : [])];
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
  await firstToken(worker, { prompt: question('France') });
  const began = performance.now();
  return (
    ((await firstToken(worker, { prompt: question('Spain') })) - began) / 1000
  );
}
