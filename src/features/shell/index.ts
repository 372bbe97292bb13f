/**
 * The tools that run commands, and the user's own `!` command.
 *
 * bash.ts starts a command, in the sandbox if permissions have put it there, as
 * a job (job.ts). Its output passes the secret filters and is collected by
 * output.ts, and report.ts makes the tool's result of it.
 *
 * - jobs.ts owns the running jobs; background.ts has the tools that read or end one.
 * - spill.ts keeps long output in a file; clean.ts removes terminal codes.
 * - adapt.ts writes other agents' arguments, such as `cwd`, into the command.
 * - sandbox-notes.ts tells the model what the sandbox blocked or undid.
 */
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Host } from '../../platform/host.ts';
import { chooseShell } from '../../platform/shell.ts';
import type { OutputFilters } from '../../services/secrets/output-filters.ts';
import { bashOutputTool, killShellTool } from './background.ts';
import { bashTool } from './bash.ts';
import { Jobs } from './jobs.ts';
import { shellCommand } from './own-command.ts';
import { announceUndone } from './sandbox-notes.ts';

export function createShellExtension(
  host: Host,
  options: { shell?: string },
): Extension {
  const jobs = new Jobs();
  const env = host.commandEnv;
  const shellOf = perSession(({ cwd }) =>
    chooseShell({ env, cwd }, options.shell),
  );
  const byTurn = new WeakMap<Session, OutputFilters>();
  async function filtersOf(session: Session): Promise<OutputFilters> {
    const filters =
      byTurn.get(session) ??
      new (
        await import('../../services/secrets/output-filters.ts')
      ).OutputFilters(session.cwd, host);
    byTurn.set(session, filters);
    return filters;
  }
  return {
    name: 'shell',
    tools: [
      bashTool(jobs, shellOf, filtersOf, host),
      bashOutputTool(jobs, host.sandbox),
      killShellTool(jobs),
    ],
    commands: [shellCommand],
    promptSection(session) {
      // A small model is not told of the tool, and assumes a POSIX shell.
      if (session.model.small && process.platform !== 'win32') return undefined;
      try {
        return `The Bash tool runs ${shellOf(session).name}; use its syntax.`;
      } catch (error) {
        // The other tools are still of use on a machine with no shell.
        return `The Bash tool cannot run. ${(error as Error).message}`;
      }
    },
    onTurnEnd(session) {
      byTurn.delete(session);
    },
    async onSessionEnd(session) {
      await jobs.end(session);
      // Children share their root's sandbox.
      if (!session.parent)
        announceUndone(await host.sandbox.leave(session), session);
    },
    dispose: () => jobs.end(),
  };
}
