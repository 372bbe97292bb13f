import * as z from 'zod';
import { secretsOf } from '../../agent/secrets.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool, type Tool, type ToolContext } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { type Shell, shellLaunch } from '../../platform/shell.ts';
import { adaptCommand } from './adapt.ts';
import { handOver, MODEL_TERMINAL, settle } from './interactive.ts';
import type { Job } from './job.ts';
import type { Jobs } from './jobs.ts';
import { ownCommand } from './own-command.ts';
import { follow } from './report.ts';

const DEFAULT_TIMEOUT_MS = 120_000;
/** A timer set for longer than this fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const PROGRESS_MS = 100;
/** Linux takes no longer argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;

export function bashTool(
  jobs: Jobs,
  shellOf: (session: Session) => Shell,
  host: Host,
): Tool {
  const { commandEnv: env, sandbox } = host;
  return defineTool({
    name: 'Bash',
    description:
      'Run a shell command: programs, tests, git, moving or deleting files. Each starts in the working folder, with no input; cd and variables do not last. run_in_background for servers, tty for REPLs.',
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
        tty: z.boolean().optional(),
        unsandboxed: z.boolean().optional(),
      }),
    ),
    adapt: (input, session) =>
      adaptCommand(input, session.cwd, shellOf(session)),
    title: ({ command }) => command,
    accesses: ({ command, unsandboxed }, { session }) => [
      { kind: 'run', command, dialect: shellOf(session).dialect, unsandboxed },
    ],
    async run({ command, timeout, run_in_background, tty }, context) {
      const { session, cwd, signal } = context;
      const { permissions } = session;
      const shell = shellOf(session);
      const run = { kind: 'run', command, dialect: shell.dialect } as const;
      const filters = await (await secretsOf(session)).filtersFor(command, {
        namedPaths: () => permissions.namedIn(run),
        mayRead: context.mayRead,
      });
      const inside = context.sandboxed
        ? await sandbox.enter(permissions.sandboxScope, {
            command,
            isBackground: run_in_background,
          })
        : undefined;
      signal.throwIfAborted();
      const own = ownCommand(session);
      const user = shell.dialect === 'posix' ? own.terminal : undefined;
      const terminal = user
        ? { cols: user.size.columns, rows: user.size.rows }
        : tty
          ? MODEL_TERMINAL
          : undefined;
      const launch = {
        ...shellLaunch(shell, command, { cwd, env, attended: Boolean(user) }),
        terminal,
      };
      const job = jobs.start(command, launch, session, inside, filters);
      if (timeout) job.limitTime(Math.min(timeout, MAX_TIMEOUT_MS));
      if (run_in_background) {
        const id = jobs.remember(job, session);
        return `Started as ${id}. Read it with BashOutput(bash_id), ${tty ? 'type with BashInput(bash_id, text), ' : ''}end it with KillShell(shell_id).`;
      }
      const interrupt = (): Promise<void> => job.stop('Interrupted');
      signal.addEventListener('abort', interrupt);
      return follow(job, context, host, async () => {
        if (user)
          own.wasShown = (await handOver(job, user)) && user.keepsOutput;
        else if (tty) await settle(job, signal);
        else await waitFor(job, context, timeout);
        if (job.exitCode === undefined && !signal.aborted) {
          const id = jobs.remember(job, session);
          return {
            status: `Still running as ${id}. Type with BashInput(bash_id, text), end it with KillShell(shell_id)`,
          };
        }
        await job.finished;
        job.stopCollecting();
        return job.succeeded ? {} : { status: job.status, isError: true };
      }).finally(() => signal.removeEventListener('abort', interrupt));
    },
  });
}

async function waitFor(
  job: Job,
  context: ToolContext,
  timeout: number | undefined,
): Promise<void> {
  if (!timeout) job.limitTime(DEFAULT_TIMEOUT_MS);
  const stopShowing = showProgress(job, context);
  await job.finished;
  stopShowing();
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
