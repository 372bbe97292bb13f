/**
 * The tools that run commands, and the user's own `!` command.
 *
 * bash.ts starts a command, in the sandbox if permissions have put it there, as
 * a job (job.ts). Its output passes the secret filters and is collected by
 * output.ts, and report.ts makes the tool's result of it.
 *
 * - jobs.ts owns the running jobs; background.ts has the tools that read, type into or end one.
 * - tasks.ts shows them to the user. read-only.ts has plan mode's sandbox.
 * - spill.ts keeps long output in a file; clean.ts removes terminal codes.
 * - adapt.ts writes other agents' arguments, such as `cwd`, into the command.
 * - interactive.ts serves a job that has a terminal.
 * - sandbox-notes.ts offers what a command needs to have opened, and tells the model
 *   what the sandbox blocked or undid. blocked-paths.ts finds the paths among that.
 */

import { resolve } from 'node:path';
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Host } from '../../platform/host.ts';
import { chooseShell } from '../../platform/shell.ts';
import { bashInputTool, bashOutputTool, killShellTool } from './background.ts';
import { bashTool } from './bash.ts';
import { Jobs } from './jobs.ts';
import { shellCommand } from './own-command.ts';
import { ReadOnlySandboxes } from './read-only.ts';
import { announceChanges } from './sandbox-notes.ts';

const SANDBOX_LINE =
  'Its sandbox writes only in the project and /tmp, hides the home folder, and asks the user for hosts and ports.';

export function createShellExtension(
  host: Host,
  options: { shell?: string },
): Extension {
  const jobs = new Jobs();
  const readOnly = new ReadOnlySandboxes(host.sandbox);
  const env = host.commandEnv;
  const shellOf = perSession(({ cwd }) =>
    chooseShell({ env, cwd }, options.shell),
  );
  return {
    name: 'shell',
    tools: [
      bashTool(jobs, shellOf, host, readOnly),
      bashOutputTool(jobs, host),
      bashInputTool(jobs, host),
      killShellTool(jobs),
    ],
    commands: [
      shellCommand,
      {
        name: 'tasks',
        usage: '[[stop] ID]',
        description: 'list the background commands, or show or stop one',
        chinese: '列出后台命令，或查看、停止其中一个',
        anytime: true,
        run: async (args, session) =>
          (await import('./tasks.ts')).tasks(args, session),
      },
    ],
    fixedPrompt(session) {
      // A small model is not told of the tool, and assumes a POSIX shell.
      if (session.model.small && process.platform !== 'win32') return undefined;
      try {
        const shell = `The Bash tool runs ${shellOf(session).name}; use its syntax.`;
        const isConfined =
          host.sandbox.isPossible &&
          (session.permissions.mode !== 'full' ||
            session.permissions.requiresSandbox);
        return isConfined ? `${shell} ${SANDBOX_LINE}` : shell;
      } catch (error) {
        // The other tools are still of use on a machine with no shell.
        return `The Bash tool cannot run. ${(error as Error).message}`;
      }
    },
    async onSessionEnd(session) {
      await jobs.end(session);
      await readOnly.close(session);
      // A child shares its parent's sandbox, unless it has a worktree.
      if (session.cwd === session.parent?.cwd) return;
      const report = await host.sandbox.leave(session.permissions.sandboxScope);
      if (report) announceChanges(report, session);
    },
    afterTool({ name, input }, { isError }, { permissions, cwd }) {
      const path = input.file_path;
      if (name !== 'Read' || !isError || typeof path !== 'string')
        return undefined;
      const seen = host.sandbox
        .of(permissions.sandboxScope)
        ?.statusOf(resolve(cwd, path));
      return seen?.status === 'private'
        ? '[Sandboxed commands have a private /tmp. To see a file that one wrote there, use Bash.]'
        : undefined;
    },
    dispose: () => jobs.end(),
  };
}
