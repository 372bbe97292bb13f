import { join } from 'node:path';
import type { Agent, Terms } from './agents/agent.ts';
import { type Result, totalsOf } from './results.ts';
import { isSolved, layOut, type Task } from './task.ts';

/** A call that neither the server nor the agent could make out. */
const CALL_AS_TEXT = /<tool_call>|"name":\s*"\w+",\s*"arguments":/;

/** Saves each task's transcript and result in `out` as the task ends. */
export async function evaluate(
  agent: Agent,
  tasks: readonly Task[],
  { endpoint, project, maxReplies, maxOutputTokens }: Terms,
  out: string,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const task of tasks) {
    const result = await attempt(agent, task, project, out);
    results.push(result);
    const report = {
      agent: agent.name,
      model: endpoint.model,
      maxReplies,
      maxOutputTokens,
      totals: totalsOf(results),
      results,
    };
    await Bun.write(join(out, 'results.json'), JSON.stringify(report, null, 2));
    console.error(`${task.name}: ${result.passed ? 'passed' : 'failed'}`);
  }
  return results;
}

async function attempt(
  agent: Agent,
  task: Task,
  project: string,
  out: string,
): Promise<Result> {
  await layOut(task, project);
  const start = performance.now();
  const { transcript, ...run } = await agent.run(task.prompt);
  const seconds = Math.round((performance.now() - start) / 1000);
  await Bun.write(join(out, `${task.name}.jsonl`), transcript);
  // A server that is down or refuses the key says nothing about the model.
  if (run.replies.length === 0) throw new Error(run.error);
  const strayCalls = CALL_AS_TEXT.test(run.answer) ? 1 : 0;
  return {
    task: task.name,
    passed: await isSolved(task, { project, answer: run.answer }),
    seconds,
    ...run,
    calls: run.calls + strayCalls,
    malformed: run.malformed + strayCalls,
  };
}
