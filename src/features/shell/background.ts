import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { keysFor, settle } from './interactive.ts';
import type { Jobs } from './jobs.ts';
import { follow } from './report.ts';

const MAX_INPUT_CHARS = 64 * 1024;

// Reading and ending need no accesses: each reaches only what its own session started.

export function bashInputTool(jobs: Jobs, host: Host): Tool {
  return defineTool({
    name: 'BashInput',
    deferred: 'type into a tty command',
    unlisted: true,
    description:
      'Type a line into a command that was started with tty: true, and return the output that follows. Enter is added. ^C and ^D send those keys.',
    input: z.lazy(() =>
      z.object({ bash_id: z.string(), text: z.string().max(MAX_INPUT_CHARS) }),
    ),
    title: ({ bash_id, text }) => `${bash_id} ${text}`,
    accesses({ bash_id, text }, { session }) {
      const job = jobs.find(bash_id, session);
      if (!job.hasTerminal)
        throw new Error(
          `${bash_id} has no terminal. Start it again with tty: true.`,
        );
      if (job.exitCode !== undefined)
        throw new Error(`${bash_id} has ended [${job.status}].`);
      return [
        {
          kind: 'run',
          command: text,
          dialect: 'posix',
          typedInto: job.command,
          unsandboxed: !job.sandboxed,
        },
      ];
    },
    run({ bash_id, text }, context) {
      const job = jobs.find(bash_id, context.session);
      return follow(job, context, host, async () => {
        job.process.write(keysFor(text));
        await settle(job, context.signal);
        return { status: job.status };
      });
    },
  });
}

export function bashOutputTool(jobs: Jobs, host: Host): Tool {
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
    run({ bash_id, filter }, context) {
      const job = jobs.find(bash_id, context.session);
      return follow(job, context, host, async () => ({
        status: job.status,
        filter: filter ? new RegExp(filter) : undefined,
      }));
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
