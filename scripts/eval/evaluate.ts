import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import type { Agent } from './agents/agent.ts';
import type { Meter } from './meter.ts';
import type { Result } from './results.ts';
import { isSolved, layOut, type Task } from './task.ts';

/** An agent with a project folder and a meter of its own. */
export interface Worker {
  agent: Agent;
  meter: Meter;
  project: string;
}

/** A call that neither the server nor the agent could make out. */
const CALL_AS_TEXT = /<tool_call>|"name":\s*"\w+",\s*"arguments":/;
/** How long an agent has to end by itself once the server refuses it. */
const GRACE_MS = 10_000;

/** Runs one task, and saves the agent's output in `out`. */
export async function attempt(
  { agent, meter, project }: Worker,
  task: Task,
  out: string,
): Promise<Result> {
  await layOut(task, project);
  const start = performance.now();
  const spent = meter.start();
  const child = Bun.spawn(agent.command(task.prompt), {
    cwd: project,
    env: agent.env,
    stderr: 'ignore',
  });
  // Code that a model has made loop for ever must not starve the server.
  setPriority(child.pid, Math.max(10, getPriority()));
  spent.onabort = () => setTimeout(() => child.kill(), GRACE_MS).unref();
  const output = await child.stdout.text();
  const exitCode = await child.exited;
  const seconds = Math.round((performance.now() - start) / 1000);
  await Bun.write(join(out, `${task.name}.log`), output);

  // A server that is down or refuses the key says nothing about the model.
  const { replies, outage } = meter;
  if (outage) throw outage;
  const run = agent.read(output);
  if (replies.length === 0) throw new Error(run.error ?? run.answer);
  const strayCalls = CALL_AS_TEXT.test(run.answer) ? 1 : 0;
  return {
    task: task.name,
    passed: await isSolved(task, { project, answer: run.answer }),
    exitCode,
    seconds,
    replies,
    ...run,
    calls: run.calls + strayCalls,
    malformed: run.malformed + strayCalls,
  };
}
