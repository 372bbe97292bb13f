import * as z from 'zod';
import { secretsOf } from '../../agent/secrets.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool, type Tool, type ToolContext } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import type { StartProcess } from '../../platform/sandbox/index.ts';
import { type Shell, shellLaunch } from '../../platform/shell.ts';
import { adaptCommand } from './adapt.ts';
import { handOver, MODEL_TERMINAL, settle } from './interactive.ts';
import type { Job } from './job.ts';
import { foregroundJobs, type Jobs } from './jobs.ts';
import { ownCommand } from './own-command.ts';
import type { ReadOnlySandboxes } from './read-only.ts';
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
  readOnly: ReadOnlySandboxes,
): Tool {
  const { commandEnv: env, sandbox } = host;
  /** The calls that were judged as plan mode's. The mode may change before one runs. */
  const planned = new WeakSet<ToolContext>();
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
    accesses({ command, unsandboxed }, context) {
      const { dialect } = shellOf(context.session);
      const run = { kind: 'run', command, dialect, unsandboxed } as const;
      if (!runsReadOnly(context.session)) return [run];
      planned.add(context);
      return [{ ...run, readOnlySandbox: true }];
    },
    async run({ command, timeout, run_in_background, tty }, context) {
      const { session, cwd, signal } = context;
      const { permissions } = session;
      const shell = shellOf(session);
      const run = { kind: 'run', command, dialect: shell.dialect } as const;
      const filters = await (await secretsOf(session)).filtersFor(command, {
        namedPaths: () => permissions.namedIn(run),
        mayRead: context.mayRead,
      });
      const isReadOnly = context.sandboxed && planned.has(context);
      const detached = Promise.withResolvers<void>();
      if (run_in_background) detached.resolve();
      const enter = (): Promise<StartProcess> =>
        isReadOnly
          ? readOnly.enter(session)
          : sandbox.enter(permissions.sandboxScope, {
              command,
              detached: detached.promise,
            });
      const inside = context.sandboxed ? await enter() : undefined;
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
      job.isReadOnly = isReadOnly;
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
        else if (await waitFor(job, context, timeout)) {
          job.liftLimit();
          detached.resolve();
          return {
            status: `The user moved it to the background, where it still runs as ${jobs.remember(job, session)}. Read it with BashOutput(bash_id), end it with KillShell(shell_id)`,
          };
        }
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

/** A user in `ask` mode is asked about commands, even those of a child that may only read. */
function runsReadOnly({ permissions, root }: Session): boolean {
  const isChosen =
    !root.permissions.readOnly && root.permissions.mode !== 'ask';
  return permissions.mode === 'plan' && isChosen;
}

/** Resolves to true if the user has sent the job to the background instead. */
async function waitFor(
  job: Job,
  context: ToolContext,
  timeout: number | undefined,
): Promise<boolean> {
  if (!timeout) job.limitTime(DEFAULT_TIMEOUT_MS);
  const stopShowing = showProgress(job, context);
  const waiting = foregroundJobs(context.session);
  const sent = Promise.withResolvers<void>();
  waiting.set(job, sent.resolve);
  await Promise.race([job.finished, sent.promise]);
  waiting.delete(job);
  stopShowing();
  return job.exitCode === undefined && !context.signal.aborted;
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
