/**
 * The Task tool, which gives a job to a child session.
 *
 * folders.ts says where agents are defined, library.ts finds one, and
 * definition.ts parses it. task.ts runs it, with the model that model.ts picks.
 * main-agent.ts gives the session itself an agent's part.
 */

import * as z from 'zod';
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool } from '../../agent/tool.ts';
import type { HttpClient } from '../../platform/http.ts';
import type { Config } from '../../services/config/index.ts';
import type { Definition } from './definition.ts';
import { agentFolders } from './folders.ts';

export function createSubagentsExtension(
  config: Config,
  http: HttpClient,
): Extension {
  const running = new WeakMap<Session, Definition>();
  const task = defineTool({
    name: 'Task',
    companions: ['TaskOutput'],
    description:
      'Give a job to a sub-agent and get its answer. It sees only the prompt. Calls in one reply run at once.',
    deferred: 'sub-agent {description, prompt, subagent_type?: explorer}',
    spawns: true,
    input: z.lazy(() =>
      z.object({
        description: z.string().describe('A few words'),
        prompt: z.string().trim().min(1),
        subagent_type: z
          .string()
          .optional()
          .describe('general (default), explorer (read-only), or a listed one'),
        isolation: z
          .enum(['worktree'])
          .optional()
          .describe('Own git worktree, for parallel edits; returns a branch'),
      }),
    ),
    title: ({ description }) => description,
    // Each of the child's calls is judged by itself.
    accesses: () => [],
    run: async (input, context) =>
      (await import('./task.ts')).runTask(input, context, {
        config,
        http,
        running,
      }),
  });

  return {
    name: 'subagents',
    tools: [task],
    async beforeTool(call, session) {
      const agent = running.get(session);
      if (!agent) return undefined;
      const { objectionTo } = await import('./definition.ts');
      return {
        deny: await objectionTo(call, agent, session.permissions.places),
      };
    },
    async promptSection(session) {
      if (!session.tools.find('Task') || agentFolders(config).length === 0)
        return undefined;
      return (await import('./library.ts')).introduceAgents(config, session);
    },
  };
}
