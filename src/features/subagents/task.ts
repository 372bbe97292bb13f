import * as z from 'zod';
import type { Session } from '../../agent/session.ts';
import { type SpawnOptions, withChild } from '../../agent/spawn.ts';
import {
  defineTool,
  type Tool,
  type ToolContext,
  type ToolResult,
} from '../../agent/tool.ts';
import { head, oneLine } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import type { HttpClient } from '../../platform/http.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { textOf } from '../../protocol/message.ts';
import type { Config } from '../../services/config/index.ts';
import { type Definition, hasTool } from './definition.ts';
import { findAgent } from './library.ts';
import { modelFor } from './model.ts';

interface TaskInput {
  description: string;
  prompt: string;
  subagent_type?: string;
  isolation?: 'worktree';
}

interface TaskServices {
  config: Config;
  http: HttpClient;
  /** The definition that each child is held to. */
  running: WeakMap<Session, Definition>;
}

const ROLE =
  'Another agent gave you this job and sees only your last reply, so make that complete.';
const READ_ONLY = 'You can read, but change nothing.';

export async function runTask(
  { description, prompt, subagent_type = '', isolation }: TaskInput,
  context: ToolContext,
  { config, http, running }: TaskServices,
): Promise<ToolResult> {
  const { session, signal } = context;
  const agent = await findAgent(config, subagent_type);
  const model = await modelFor(agent.model, session.model, config, http);
  const readOnly = agent.readOnly || session.permissions.mode === 'plan';
  const identity = [agent.prompt ?? session.setup.identity, ROLE];
  if (readOnly) identity.push(READ_ONLY);
  // One that changes nothing collides with nobody, and should see uncommitted work.
  const worktree =
    (isolation || agent.isolated) && !readOnly
      ? await (await import('../../agent/isolation.ts')).Isolation.create(
          session,
        )
      : undefined;
  if (worktree) identity.push(worktree.role);
  let early: string | undefined;
  const options: SpawnOptions = {
    name: `${agent.name} (${oneLine(head(description, 40))})`,
    identity: identity.join('\n\n'),
    keepTool: (name) => hasTool(agent, name),
    addTools: [taskOutput((result) => (early = result))],
    readOnly,
    cwd: worktree?.cwd,
    model,
    maxReplies: agent.maxReplies,
  };
  const done = withChild(session, options, signal, async (child) => {
    running.set(child, agent);
    if (agent.unused?.hooks)
      child.notify('warning', `Its hooks do not run: ${agent.unused.hooks}.`);
    showProgress(child, agent.name, context);
    const result = await child.run(prompt);
    return early === undefined ? outcome(child, result) : { content: early };
  });
  if (!worktree) return done;
  const result = await done.catch((error) => ({
    content: messageOf(error),
    isError: true,
  }));
  const changes = await worktree.collect(description, session.resultLimit / 2);
  await worktree.close();
  return { ...result, content: `${result.content}\n\n${changes}` };
}

function taskOutput(keep: (result: string) => void): Tool {
  return defineTool({
    name: 'TaskOutput',
    description: 'End your job now, with this answer.',
    input: z.object({ result: z.string() }),
    accesses: () => [],
    run({ result }, { session }) {
      keep(result);
      session.interrupt();
      return 'Returned.';
    },
  });
}

function showProgress(
  child: Session,
  type: string,
  { progress }: ToolContext,
): void {
  const calls = new Set<string>();
  child.subscribe((event) => {
    if (event.type !== 'tool' || calls.has(event.callId)) return;
    calls.add(event.callId);
    const doing = oneLine(head(`${event.name} ${event.title}`, 80));
    progress({ kind: 'text', text: `${type}, call ${calls.size}: ${doing}` });
  });
}

function outcome(child: Session, result: TurnResult): ToolResult {
  if (result.stopReason === 'end_turn') return { content: result.text };
  const { messages } = child.log;
  const said = messages.filter(({ role }) => role === 'assistant').map(textOf);
  const changed = messages.flatMap((message) =>
    message.role === 'tool' ? (message.changed ?? []) : [],
  );
  const last = said.findLast((text) => text.trim());
  const lines = [`The sub-agent did not finish. ${result.error}`];
  if (changed.length > 0)
    lines.push(`It changed: ${[...new Set(changed)].join(', ')}`);
  if (last) lines.push(`It last said: ${last}`);
  return { content: lines.join('\n'), isError: true };
}
