import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool.ts';
import type { Sandbox } from '../../platform/sandbox/index.ts';
import type { Jobs } from './jobs.ts';
import { report } from './report.ts';

// Neither tool has accesses: each reaches only what its own session started.

export function bashOutputTool(jobs: Jobs, sandbox: Sandbox): Tool {
  return defineTool({
    name: 'BashOutput',
    deferred: 'new output of a background command',
    description:
      'Return the status of a background command, and its output since the last call.',
    input: z.lazy(() =>
      z.object({
        bash_id: z.string(),
        filter: z
          .string()
          .optional()
          .describe('Regular expression; other lines are dropped'),
      }),
    ),
    title: ({ bash_id }) => bash_id,
    accesses: () => [],
    run({ bash_id, filter }, { session }) {
      const job = jobs.find(bash_id, session);
      return report(job, session, sandbox, {
        status: job.status,
        filter: filter ? new RegExp(filter) : undefined,
      });
    },
  });
}

export function killShellTool(jobs: Jobs): Tool {
  return defineTool({
    name: 'KillShell',
    deferred: 'end a background command',
    description: 'End a background command and all that it started.',
    input: z.lazy(() => z.object({ shell_id: z.string() })),
    title: ({ shell_id }) => shell_id,
    accesses: () => [],
    async run({ shell_id }, { session }) {
      const job = jobs.find(shell_id, session);
      if (job.exitCode === undefined) {
        await job.stop('Killed');
        return `Killed ${shell_id}.`;
      }
      await job.process.kill();
      return `${shell_id} had already finished [${job.status}]. Anything it left running was ended.`;
    },
  });
}
