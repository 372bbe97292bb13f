import * as z from 'zod';
import type { Session } from '../../agent/session.ts';
import {
  defineTool,
  type Tool,
  type ToolContext,
  type ToolResult,
} from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import type { Sandbox } from '../../platform/sandbox/index.ts';
import { type Shell, shellLaunch } from '../../platform/shell.ts';
import type { OutputFilters } from '../../services/secrets/output-filters.ts';
import { adaptCommand } from './adapt.ts';
import type { Job } from './job.ts';
import type { Jobs } from './jobs.ts';
import { report } from './report.ts';

const DEFAULT_TIMEOUT_MS = 120_000;
/** A timer set for longer than this fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const PROGRESS_MS = 100;
/** Linux takes no longer argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;
const RUNS_GIT = /(?<![\w.-])git(-[a-z-]+)?["']?\s/;

export function bashTool(
  jobs: Jobs,
  shellOf: (session: Session) => Shell,
  filtersOf: (session: Session) => Promise<OutputFilters>,
  host: Host,
): Tool {
  const { commandEnv: env, sandbox } = host;
  return defineTool({
    name: 'Bash',
    description:
      'Run a shell command: programs, tests, git, moving or deleting files. Each starts in the working folder, with no input; cd and variables do not last. run_in_background for servers.',
    input: z.lazy(() =>
      z.object({
        command: z
          .string()
          .refine((text) => text.trim() !== '', 'Give a command to run')
          .refine((text) => !text.includes('\0'), 'Remove the NUL character')
          .refine(
            (text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES,
            'Longer than 128 KiB: write it to a script and run that',
          ),
        timeout: z
          .number()
          .positive()
          .optional()
          .describe(`ms, default ${DEFAULT_TIMEOUT_MS}`),
        run_in_background: z.boolean().optional(),
        unsandboxed: z.boolean().optional(),
      }),
    ),
    adapt: (input, session) =>
      adaptCommand(input, session.cwd, shellOf(session)),
    title: ({ command }) => command,
    accesses: ({ command, unsandboxed }, { session }) => [
      { kind: 'run', command, dialect: shellOf(session).dialect, unsandboxed },
    ],
    async run({ command, timeout, run_in_background }, context) {
      const { session, cwd, signal } = context;
      const shell = shellOf(session);
      const run = { kind: 'run', command, dialect: shell.dialect } as const;
      const filters = await (await filtersOf(session)).filtersFor(command, {
        namedPaths: () => session.permissions.namedIn(run),
        mayRead: context.mayRead,
        signal,
      });
      const inside = context.sandboxed
        ? await sandbox.enter(session, RUNS_GIT.test(command))
        : undefined;
      signal.throwIfAborted();
      const launch = shellLaunch(shell, command, { cwd, env });
      const job = jobs.start(command, launch, session, inside, filters);
      if (timeout) job.limitTime(Math.min(timeout, MAX_TIMEOUT_MS));
      if (run_in_background) {
        const id = jobs.remember(job, session);
        return `Started as ${id}. Read it with BashOutput(bash_id), end it with KillShell(shell_id).`;
      }
      if (!timeout) job.limitTime(DEFAULT_TIMEOUT_MS);
      return waitFor(job, context, sandbox);
    },
  });
}

async function waitFor(
  job: Job,
  context: ToolContext,
  sandbox: Sandbox,
): Promise<ToolResult> {
  const interrupt = (): Promise<void> => job.stop('Interrupted');
  context.signal.addEventListener('abort', interrupt);
  const stopShowing = showProgress(job, context);
  await job.finished;
  stopShowing();
  context.signal.removeEventListener('abort', interrupt);
  job.stopCollecting();
  if (job.succeeded) return report(job, context.session, sandbox, {});
  const result = await report(job, context.session, sandbox, {
    status: job.status,
  });
  return { ...result, isError: true };
}

/** Shows the latest output, at most every `PROGRESS_MS`, until told to stop. */
function showProgress(job: Job, context: ToolContext): () => void {
  let timer: Timer | undefined;
  const show = async (): Promise<void> => {
    timer = undefined;
    const output = await job.recent();
    if (!job.onOutput) return;
    context.progress({ kind: 'terminal', command: job.command, output });
  };
  job.onOutput = () => {
    timer ??= setTimeout(show, PROGRESS_MS);
  };
  return () => {
    clearTimeout(timer);
    job.onOutput = undefined;
  };
}
