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
