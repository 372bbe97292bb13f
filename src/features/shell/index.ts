import { type Extension, perSession } from '../../agent/extension.ts';
import type { Host } from '../../platform/host.ts';
import { chooseShell } from '../../platform/shell.ts';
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
  return {
    name: 'shell',
    tools: [
      bashTool(jobs, shellOf, host),
      bashOutputTool(jobs, host.sandbox),
      killShellTool(jobs),
    ],
    commands: [shellCommand],
    promptSection(session) {
      try {
        return `The Bash tool runs ${shellOf(session).name}; use its syntax.`;
      } catch (error) {
        // The other tools are still of use on a machine with no shell.
        return `The Bash tool cannot run. ${(error as Error).message}`;
      }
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
